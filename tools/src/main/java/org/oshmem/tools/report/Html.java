package org.oshmem.tools.report;

import java.util.Collection;

/**
 * Builds HTML from templates, which must be trusted text. Every substituted value is escaped, so a trace cannot inject
 * markup.
 */
final class Html {
    private final StringBuilder markup = new StringBuilder();

    /**
     * Appends {@code template}, replacing each {@code {}} with the next value. Attribute values must be in single
     * quotes.
     */
    Html add(String template, Object... values) {
        int from = 0;
        for (Object value : values) {
            int hole = template.indexOf("{}", from);
            markup.append(template, from, hole);
            append(value);
            from = hole + 2;
        }
        markup.append(template, from, template.length());
        return this;
    }

    private void append(Object value) {
        switch (value) {
            case Html nested -> markup.append(nested.markup);
            case Double number -> markup.append(Math.round(number * 100) / 100.0);
            default -> value.toString().codePoints().forEach(this::appendEscaped);
        }
    }

    private void appendEscaped(int c) {
        if ("<>&'\"".indexOf(c) >= 0) {
            markup.append("&#").append(c).append(';');
        } else if ((Character.isISOControl(c) && c != '\n' && c != '\t')
                || Character.getType(c) == Character.SURROGATE) {
            markup.append('\uFFFD');
        } else {
            markup.appendCodePoint(c);
        }
    }

    Html legend(Collection<Activity> activities) {
        add("<p class='legend'>");
        activities.forEach(activity -> add("<span><i class='{}'></i>{}</span>", activity.cssClass(), activity.label));
        return add("</p>");
    }

    @Override
    public String toString() {
        return markup.toString();
    }
}
