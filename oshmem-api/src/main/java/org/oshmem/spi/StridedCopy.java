package org.oshmem.spi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;
import static org.oshmem.spi.Segments.offHeap;

import java.lang.foreign.MemorySegment;

/** The gather/scatter loops: one for each element width, so that each compiles to a load and a store. */
final class StridedCopy {
    /** Blocks between safepoints. Short loops also get the JIT's best code sooner. */
    private static final int RUN = 4096;

    private StridedCopy() {}

    static void copy(
            MemorySegment dest,
            long to,
            long destStride,
            MemorySegment source,
            long from,
            long sourceStride,
            long blockBytes,
            long blocks) {
        boolean offHeap = Segments.isOffHeap(dest) && Segments.isOffHeap(source);
        for (long done = 0; done < blocks; done += RUN) {
            int n = (int) Math.min(RUN, blocks - done);
            long d = to + done * destStride;
            long s = from + done * sourceStride;
            if (!offHeap) {
                anyMemory(dest, d, destStride, source, s, sourceStride, blockBytes, n);
            } else if (blockBytes == Long.BYTES) {
                longs(dest, d, destStride, source, s, sourceStride, n);
            } else if (blockBytes == Integer.BYTES) {
                ints(dest, d, destStride, source, s, sourceStride, n);
            } else if (blockBytes == Short.BYTES) {
                shorts(dest, d, destStride, source, s, sourceStride, n);
            } else if (blockBytes == Byte.BYTES) {
                bytes(dest, d, destStride, source, s, sourceStride, n);
            } else {
                anyMemory(dest, d, destStride, source, s, sourceStride, blockBytes, n);
            }
        }
    }

    private static void anyMemory(
            MemorySegment dest, long d, long dStep, MemorySegment source, long s, long sStep, long bytes, int n) {
        for (int i = 0; i < n; i++, d += dStep, s += sStep) {
            if (bytes == Long.BYTES) {
                dest.set(JAVA_LONG_UNALIGNED, d, source.get(JAVA_LONG_UNALIGNED, s));
            } else if (bytes == Integer.BYTES) {
                dest.set(JAVA_INT_UNALIGNED, d, source.get(JAVA_INT_UNALIGNED, s));
            } else {
                Segments.copy(dest, d, source, s, bytes);
            }
        }
    }

    private static void longs(MemorySegment dest, long d, long dStep, MemorySegment source, long s, long sStep, int n) {
        for (int i = 0; i < n; i++, d += dStep, s += sStep) {
            offHeap(dest).set(JAVA_LONG_UNALIGNED, d, offHeap(source).get(JAVA_LONG_UNALIGNED, s));
        }
    }

    private static void ints(MemorySegment dest, long d, long dStep, MemorySegment source, long s, long sStep, int n) {
        for (int i = 0; i < n; i++, d += dStep, s += sStep) {
            offHeap(dest).set(JAVA_INT_UNALIGNED, d, offHeap(source).get(JAVA_INT_UNALIGNED, s));
        }
    }

    private static void shorts(
            MemorySegment dest, long d, long dStep, MemorySegment source, long s, long sStep, int n) {
        for (int i = 0; i < n; i++, d += dStep, s += sStep) {
            offHeap(dest).set(JAVA_SHORT_UNALIGNED, d, offHeap(source).get(JAVA_SHORT_UNALIGNED, s));
        }
    }

    private static void bytes(MemorySegment dest, long d, long dStep, MemorySegment source, long s, long sStep, int n) {
        for (int i = 0; i < n; i++, d += dStep, s += sStep) {
            offHeap(dest).set(JAVA_BYTE, d, offHeap(source).get(JAVA_BYTE, s));
        }
    }
}
