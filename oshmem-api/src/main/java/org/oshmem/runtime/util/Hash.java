package org.oshmem.runtime.util;

/** A 64-bit hash that gives the same result in every JVM, so that PEs can compare hashes instead of the values. */
public final class Hash {
    private Hash() {}

    /** Returns the hash of a sequence, given the hash of its earlier values and one more value. */
    public static long of(long hash, long value) {
        long mixed = (hash + value + 1) * 0x9E3779B97F4A7C15L + hash;
        return mixed ^ (mixed >>> 29);
    }
}
