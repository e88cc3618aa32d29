package org.oshmem.trace;

import org.oshmem.MemorySpace;

/** The calls of one name, algorithm and memory space: their sums, and the JSON that they have in common. */
final class CallKind {
    final String name;
    final String algorithm;
    final MemorySpace space;

    /** The constant start of a timeline record, up to the value of its thread id. */
    final byte[] recordPrefix;

    /** The JSON field that names the algorithm in a collective's record. */
    final byte[] algorithmField;

    long calls;
    long bytes;
    long nanos;

    /** A histogram of sizes: index k counts the calls of more than 2^(k-1) bytes and at most 2^k. */
    final long[] sizes = new long[Long.SIZE - 1];

    CallKind(String name, String algorithm, MemorySpace space, int pid) {
        this.name = name;
        this.algorithm = algorithm;
        this.space = space;
        recordPrefix = new JsonText()
                .raw(",\n{\"ph\":\"X\",\"name\":")
                .string(name)
                .raw(",\"cat\":")
                .string(space.toString())
                .raw(",\"pid\":")
                .number(pid)
                .raw(",\"tid\":")
                .toBytes();
        algorithmField = new JsonText().raw(",\"algorithm\":").string(algorithm).toBytes();
    }

    void count(long size, long duration) {
        calls++;
        bytes += size;
        nanos += duration;
        if (size > 0) {
            sizes[Math.min(Long.SIZE - Long.numberOfLeadingZeros(size - 1), sizes.length - 1)]++;
        }
    }
}
