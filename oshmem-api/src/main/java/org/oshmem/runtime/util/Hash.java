package org.oshmem.runtime.util;

/** Mixes the values that PEs compare. */
public final class Hash {
    private Hash() {}

    public static long of(long hash, long value) {
        long mixed = (hash + value + 1) * 0x9E3779B97F4A7C15L + hash;
        return mixed ^ (mixed >>> 29);
    }
}
