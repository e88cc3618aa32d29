package org.oshmem.tools.doctor;

import java.util.Locale;

/** What a check found of one part, with the way to mend it. */
public record Finding(Verdict verdict, String part, String detail) {
    private static final int WIDTH = 100;

    public enum Verdict {
        OK,
        /** It is optional, and nobody asked for it. */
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

    /** A row of a table. A long detail goes on in the next lines, broken between its clauses. */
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
