package org.oshmem.tools.report;

import java.util.List;
import java.util.Locale;

/** Figures as people read them, the same in every locale. */
final class Units {
    private static final int MAX_NAME = 200;
    private static final List<String> BYTES = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB");

    private Units() {}

    static String count(double count) {
        return String.format(Locale.ROOT, "%,.0f", count);
    }

    static String bytes(double bytes) {
        int unit = 0;
        double scaled = bytes;
        for (; scaled >= 1024 && unit < BYTES.size() - 1; unit++) {
            scaled /= 1024;
        }
        return threeDigits(scaled) + " " + BYTES.get(unit);
    }

    static String time(double micros) {
        if (micros >= 1e6) {
            return threeDigits(micros / 1e6) + " s";
        }
        if (micros >= 1e3) {
            return threeDigits(micros / 1e3) + " ms";
        }
        return micros >= 1 ? threeDigits(micros) + " µs" : threeDigits(micros * 1e3) + " ns";
    }

    static String percent(double part, double whole) {
        double share = whole > 0 ? 100 * part / whole : 0;
        return share > 0 && share < 1 ? "<1%" : Math.round(share) + "%";
    }

    private static String threeDigits(double value) {
        String text = String.format(Locale.ROOT, value >= 100 ? "%.0f" : value >= 10 ? "%.1f" : "%.2f", value);
        return text.contains(".") ? text.replaceFirst("\\.?0+$", "") : text;
    }

    static String clip(String name) {
        return name.length() > MAX_NAME ? name.substring(0, MAX_NAME) + "…" : name;
    }
}
