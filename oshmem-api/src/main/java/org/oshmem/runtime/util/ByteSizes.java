package org.oshmem.runtime.util;

import java.util.List;
import java.util.Locale;

/** Formats and rounds sizes in bytes. */
public final class ByteSizes {
    /** Regions start on a multiple of this, and their sizes are multiples of it. */
    public static final long PAGE = 4096;

    private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB");

    private ByteSizes() {}

    /** Formats a size for a message, such as "8 B", "64 KiB" or "1.5 MiB". */
    public static String format(long bytes) {
        int unit = bytes < 1024 ? 0 : (63 - Long.numberOfLeadingZeros(bytes)) / 10;
        long scale = 1L << (10 * unit);
        String number = bytes % scale == 0
                ? Long.toString(bytes / scale)
                : String.format(Locale.ROOT, "%.1f", (double) bytes / scale);
        return number + " " + UNITS.get(unit);
    }

    /** Rounds up to a multiple of {@code alignment}, which must be a power of two. */
    public static long roundUp(long bytes, long alignment) {
        return (bytes + alignment - 1) & -alignment;
    }
}
