package org.oshmem.tools.doctor;

import java.util.Locale;

/** The result of checking one part of the system. If there is a problem, {@code detail} says how to fix it. */
public record Finding(Verdict verdict, String part, String detail) {
    private static final int WIDTH = 100;

    public enum Verdict {
        OK,
        /** The part is missing, but it is optional and the user did not ask for it. */
        ABSENT,
        FAILED
    }

    static Finding ok(String part, String detail) {
        return new Finding(Verdict.OK, part, detail);
    }

    static Finding absent(String part, String detail) {
        return new Finding(Verdict.ABSENT, part, detail);
    }

    public static Finding failed(String part, String detail) {
        return new Finding(Verdict.FAILED, part, detail);
    }

    public Finding required() {
        return verdict == Verdict.ABSENT ? failed(part, detail) : this;
    }

    public boolean isFailure() {
        return verdict == Verdict.FAILED;
    }

    /** Formats a table row. A long detail is wrapped at its semicolons. */
    @Override
    public String toString() {
        String start =
                "%-7s %-9s ".formatted(isFailure() ? "FAILED" : verdict.name().toLowerCase(Locale.ROOT), part);
        return start
                + (start.length() + detail.length() <= WIDTH
                        ? detail
                        : detail.replace("; ", ";\n" + " ".repeat(start.length())));
    }
}
