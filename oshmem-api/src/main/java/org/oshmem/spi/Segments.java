package org.oshmem.spi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.oshmem.jvm.LibcCopy;
import org.oshmem.jvm.MemoryHook;
import org.oshmem.jvm.OutOfLine;

/**
 * Helpers for transports and algorithms that work on mapped memory: copies, flags and atomics. A <em>flag</em> is an
 * aligned 64-bit word that one PE sets to tell another that data are ready. The methods for flags and atomics take only
 * native memory, and throw {@link ClassCastException} for a segment of a Java array.
 */
public final class Segments {
    /**
     * The bytes to leave between flags that different PEs write. It keeps them out of the same cache line, and out of
     * the same pair of lines, which processors fetch together.
     */
    public static final int FLAG_SPACING = 128;

    static final boolean IS_SIMULATED = Boolean.getBoolean(MemoryHook.PROPERTY);

    private static final VarHandle INT = JAVA_INT.varHandle();
    private static final VarHandle LONG = JAVA_LONG.varHandle();

    private static final Class<? extends MemorySegment> OFF_HEAP = MemorySegment.NULL.getClass();

    private static final MemorySegment ZEROS = MemorySegment.ofArray(new long[1024]);

    /**
     * The JVM cannot reach a safepoint during a copy, so a long one is made in pieces of this size. They are still
     * large enough for the JVM to use stores that bypass the cache.
     */
    private static final long PIECE_BYTES = 16 << 20;

    private Segments() {}

    /**
     * Returns its argument, cast so that the JIT knows that it is native memory. Use it around accesses on hot paths.
     * Without it, the JIT relies on a type profile that all code in the JVM shares, so one use of an array-backed
     * segment anywhere slows every access.
     *
     * @throws ClassCastException if the segment is backed by a Java array
     */
    public static MemorySegment offHeap(MemorySegment memory) {
        return OFF_HEAP.cast(memory);
    }

    static boolean isOffHeap(MemorySegment memory) {
        return OFF_HEAP.isInstance(memory);
    }

    /**
     * Reads a flag with acquire semantics. If it sees the value that a {@link #setRelease} or an atomic wrote,
     * everything that the writer did before that is visible too.
     */
    @OutOfLine
    public static long getAcquire(MemorySegment memory, long offset) {
        return (long) LONG.getAcquire(offHeap(memory), offset);
    }

    /**
     * Writes a flag with release semantics: after all of this thread's earlier reads and writes. Read it with
     * {@link #getAcquire}.
     */
    @OutOfLine
    public static void setRelease(MemorySegment memory, long offset, long value) {
        if (IS_SIMULATED) {
            MemoryHook.installed().setsFlag(memory.address() + offset);
        }
        LONG.setRelease(offHeap(memory), offset, value);
    }

    /** Copies bytes between any two host segments. The ranges may overlap. */
    @OutOfLine
    public static void copy(MemorySegment dest, long destOffset, MemorySegment source, long sourceOffset, long bytes) {
        if (IS_SIMULATED && MemoryHook.installed().skipsCopy(bytes)) {
            return;
        }
        if (bytes >= LibcCopy.MIN_BYTES) {
            copyLarge(dest, destOffset, source, sourceOffset, bytes, false);
        } else if (!isOffHeap(dest) || !isOffHeap(source)) {
            copyAny(dest, destOffset, source, sourceOffset, bytes);
        } else if (bytes == Long.BYTES) {
            copyWord(dest, destOffset, source, sourceOffset);
        } else {
            copyOffHeap(dest, destOffset, source, sourceOffset, bytes);
        }
    }

    /**
     * Like {@link #copy}, for data that will have left the caches before anybody reads them. A large copy then bypasses
     * the caches where that is possible, which saves reading the destination first.
     */
    public static void copyStreaming(
            MemorySegment dest, long destOffset, MemorySegment source, long sourceOffset, long bytes) {
        if (bytes >= LibcCopy.MIN_BYTES && !IS_SIMULATED) {
            copyLarge(dest, destOffset, source, sourceOffset, bytes, true);
        } else {
            copy(dest, destOffset, source, sourceOffset, bytes);
        }
    }

    @OutOfLine
    private static void copyLarge(
            MemorySegment dest, long destOffset, MemorySegment source, long sourceOffset, long bytes, boolean streams) {
        if (!isOffHeap(dest)
                || !isOffHeap(source)
                || !LibcCopy.tryCopy(dest, destOffset, source, sourceOffset, bytes, streams)) {
            copyInPieces(dest, destOffset, source, sourceOffset, bytes);
        }
    }

    @OutOfLine
    private static void copyWord(MemorySegment dest, long destOffset, MemorySegment source, long sourceOffset) {
        offHeap(dest).set(JAVA_LONG_UNALIGNED, destOffset, offHeap(source).get(JAVA_LONG_UNALIGNED, sourceOffset));
    }

    @OutOfLine
    private static void copyOffHeap(
            MemorySegment dest, long destOffset, MemorySegment source, long sourceOffset, long bytes) {
        MemorySegment.copy(offHeap(source), JAVA_BYTE, sourceOffset, offHeap(dest), JAVA_BYTE, destOffset, bytes);
    }

    @OutOfLine
    private static void copyAny(
            MemorySegment dest, long destOffset, MemorySegment source, long sourceOffset, long bytes) {
        // Not the form without layouts, which copies a few bytes in a Java loop. JDK 25's escape analysis can lose
        // that loop's stores to a new array, which then still reads as zeros.
        MemorySegment.copy(source, JAVA_BYTE, sourceOffset, dest, JAVA_BYTE, destOffset, bytes);
    }

    private static void copyInPieces(
            MemorySegment dest, long destOffset, MemorySegment source, long sourceOffset, long bytes) {
        long ahead = dest.address() + destOffset - source.address() - sourceOffset;
        boolean backwards = ahead > 0 && ahead < bytes;
        for (long done = 0; done < bytes; done += PIECE_BYTES) {
            long piece = Math.min(PIECE_BYTES, bytes - done);
            long at = backwards ? bytes - done - piece : done;
            copyAny(dest, destOffset + at, source, sourceOffset + at, piece);
        }
    }

    /** Sets bytes to zero. */
    @OutOfLine
    public static void zero(MemorySegment dest, long offset, long bytes) {
        if (IS_SIMULATED && MemoryHook.installed().skipsCopy(bytes)) {
            return;
        }
        for (long done = 0; done < bytes; done += ZEROS.byteSize()) {
            copyAny(dest, offset + done, ZEROS, 0, Math.min(ZEROS.byteSize(), bytes - done));
        }
    }

    /**
     * Copies equally spaced blocks between any two host segments.
     *
     * @param destStride the bytes from the start of one block to the start of the next in {@code dest}
     * @param sourceStride the same in {@code source}
     * @param blockBytes the size of each block
     * @param blocks the number of blocks
     */
    @OutOfLine
    public static void copyStrided(
            MemorySegment dest,
            long destOffset,
            long destStride,
            MemorySegment source,
            long sourceOffset,
            long sourceStride,
            long blockBytes,
            long blocks) {
        if (blocks == 1 || (destStride == blockBytes && sourceStride == blockBytes)) {
            copy(dest, destOffset, source, sourceOffset, blockBytes * blocks);
        } else if (!IS_SIMULATED || !MemoryHook.installed().skipsCopy(blockBytes * blocks)) {
            StridedCopy.copy(dest, destOffset, destStride, source, sourceOffset, sourceStride, blockBytes, blocks);
        }
    }

    /**
     * Does an {@link Spml#fetchAtomic} on mapped memory, with the processor's own atomic instructions. It is
     * sequentially consistent, so it both acquires and releases.
     *
     * @param offset the word's offset, at which it must be aligned
     * @param width the word's size: 4 or 8 bytes
     * @param expected what {@link AtomicOp#COMPARE_SWAP} compares the word with; other operations ignore it
     * @return the word's old value, sign-extended
     */
    public static long atomic(AtomicOp op, MemorySegment memory, long offset, int width, long operand, long expected) {
        return width == Long.BYTES
                ? atomicLong(op, offHeap(memory), offset, operand, expected)
                : atomicInt(op, offHeap(memory), offset, (int) operand, (int) expected);
    }

    // Comparisons and not a switch: the JIT folds them away when the operation is a constant. They are left to be
    // inlined, because a call makes a loop of scattered atomics 40% slower.
    private static long atomicLong(AtomicOp op, MemorySegment memory, long offset, long operand, long expected) {
        if (op == AtomicOp.ADD) {
            return (long) LONG.getAndAdd(memory, offset, operand);
        } else if (op == AtomicOp.FETCH) {
            return (long) LONG.getVolatile(memory, offset);
        } else if (op == AtomicOp.SWAP) {
            return (long) LONG.getAndSet(memory, offset, operand);
        } else if (op == AtomicOp.COMPARE_SWAP) {
            return (long) LONG.compareAndExchange(memory, offset, expected, operand);
        } else if (op == AtomicOp.AND) {
            return (long) LONG.getAndBitwiseAnd(memory, offset, operand);
        } else if (op == AtomicOp.OR) {
            return (long) LONG.getAndBitwiseOr(memory, offset, operand);
        }
        return (long) LONG.getAndBitwiseXor(memory, offset, operand);
    }

    private static int atomicInt(AtomicOp op, MemorySegment memory, long offset, int operand, int expected) {
        if (op == AtomicOp.ADD) {
            return (int) INT.getAndAdd(memory, offset, operand);
        } else if (op == AtomicOp.FETCH) {
            return (int) INT.getVolatile(memory, offset);
        } else if (op == AtomicOp.SWAP) {
            return (int) INT.getAndSet(memory, offset, operand);
        } else if (op == AtomicOp.COMPARE_SWAP) {
            return (int) INT.compareAndExchange(memory, offset, expected, operand);
        } else if (op == AtomicOp.AND) {
            return (int) INT.getAndBitwiseAnd(memory, offset, operand);
        } else if (op == AtomicOp.OR) {
            return (int) INT.getAndBitwiseOr(memory, offset, operand);
        }
        return (int) INT.getAndBitwiseXor(memory, offset, operand);
    }
}
