package org.oshmem.runtime.mca;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** The value of a framework's own parameter: {@code a,b} allows only those, {@code ^a,b} all but those. */
record ComponentList(boolean excludes, List<String> names) {
    static final ComponentList EVERYTHING = new ComponentList(true, List.of());

    static ComponentList parse(Setting setting) {
        String text = setting.text().strip().toLowerCase(Locale.ROOT);
        if (text.lastIndexOf('^') > 0) {
            throw setting.refused(Spelling.quote(setting.text())
                    + " has a ^ that is not at the front; a list includes or excludes, never both");
        }
        boolean excludes = text.startsWith("^");
        List<String> names = Arrays.stream(text.substring(excludes ? 1 : 0).split(",", -1))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList();
        return names.isEmpty() ? EVERYTHING : new ComponentList(excludes, names);
    }

    boolean allows(String component) {
        return names.contains(component) != excludes;
    }
}
