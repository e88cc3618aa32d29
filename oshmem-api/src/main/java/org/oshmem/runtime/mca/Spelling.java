package org.oshmem.runtime.mca;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Helps with names that users type. */
public final class Spelling {
    private static final int MAX_SHOWN = 80;

    private Spelling() {}

    /** Names are read in any case, and Open MPI allows its project's name in front. */
    public static String canonical(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        return lower.startsWith("oshmem_") ? lower.substring("oshmem_".length()) : lower;
    }

    /** The text in quotes, cut short and without control characters, for a message. */
    public static String quote(String text) {
        String shown = text.length() > MAX_SHOWN ? text.substring(0, MAX_SHOWN) + "..." : text;
        return '"' + shown.replaceAll("\\p{Cntrl}", "?") + '"';
    }

    /** {@code "; did you mean X?"} if one of the choices is close, else an empty string. */
    public static String suggestion(String typed, Collection<String> choices) {
        return nearest(typed, choices, Math.max(2, typed.length() / 3))
                .map(name -> "; did you mean " + name + "?")
                .orElse("");
    }

    static Optional<String> nearest(String typed, Collection<String> choices, int maxEdits) {
        return choices.stream()
                .filter(choice -> Math.abs(choice.length() - typed.length()) <= maxEdits)
                .filter(choice -> edits(typed, choice) <= maxEdits)
                .min(Comparator.comparingInt(choice -> edits(typed, choice)));
    }

    /** Levenshtein distance. */
    private static int edits(String a, String b) {
        int[] row = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int replace = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }
}
