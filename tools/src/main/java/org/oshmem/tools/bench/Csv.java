package org.oshmem.tools.bench;

import java.util.regex.Pattern;

/** Writes text as a field of a CSV file. */
public final class Csv {
    private static final Pattern FORMULA = Pattern.compile("[\t\r\n]|\\s*[=+@-]");
    private static final Pattern NEEDS_QUOTES = Pattern.compile("[\",;\t\r\n]");

    private Csv() {}

    /** Quotes it if need be, and puts an apostrophe before what a spreadsheet would take for a formula. */
    public static String text(String text) {
        String plain = FORMULA.matcher(text).lookingAt() ? "'" + text : text;
        return NEEDS_QUOTES.matcher(plain).find() ? '"' + plain.replace("\"", "\"\"") + '"' : plain;
    }
}
