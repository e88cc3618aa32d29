package org.oshmem.spi;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One context's one-sided operations, safe for many threads. A transport implements it with world PE numbers; an
 * algorithm is given one that takes its group's numbers and serves every memory space.
 *
 * <p>The remote side of an operation is a region and an offset in it. The local side is any memory. Defaults express
 * the richer operations through the plain ones; a transport overrides those that it can do better.
 */
public interface Spml extends AutoCloseable {
    /** Starts a write. On return {@code source} is free; {@link #quiet} completes the write. */
    void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe);

    /** Reads, and returns when the data are in {@code dest}. */
    void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe);

    /** {@link #put} of {@code blocks} blocks of {@code blockBytes}. Strides are from block start to block start. */
    default void putStrided(
            Region dest,
            long destOffset,
            long destStride,
            Memory source,
            long sourceOffset,
            long sourceStride,
            long blockBytes,
            long blocks,
            int pe) {
        for (long i = 0; i < blocks; i++) {
            put(dest, destOffset + i * destStride, source, sourceOffset + i * sourceStride, blockBytes, pe);
        }
    }

    /** {@link #get} of {@code blocks} blocks of {@code blockBytes}. Strides are from block start to block start. */
    default void getStrided(
            Memory dest,
            long destOffset,
            long destStride,
            Region source,
            long sourceOffset,
            long sourceStride,
            long blockBytes,
            long blocks,
            int pe) {
        for (long i = 0; i < blocks; i++) {
            get(dest, destOffset + i * destStride, source, sourceOffset + i * sourceStride, blockBytes, pe);
        }
    }

    /** {@link #put} that may use {@code source} until the next {@link #quiet}. */
    default void putNbi(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        put(dest, destOffset, source, sourceOffset, bytes, pe);
    }

    /** {@link #get} whose data may arrive as late as the next {@link #quiet}. */
    default void getNbi(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        get(dest, destOffset, source, sourceOffset, bytes, pe);
    }

    /** {@link #put}, then an atomic on a 64-bit word: whoever sees the word change sees the data. */
    default void putSignal(
            Region dest,
            long destOffset,
            Memory source,
            long sourceOffset,
            long bytes,
            AtomicOp op,
            Region signal,
            long signalOffset,
            long value,
            int pe) {
        put(dest, destOffset, source, sourceOffset, bytes, pe);
        fence();
        postAtomic(op, signal, signalOffset, Long.BYTES, value, pe);
    }

    /**
     * Sends data, which may be empty, and then sets a 64-bit flag in the same region. It waits for nothing, and no
     * {@link #quiet} need follow: the sender learns from the receiver's later messages that it has arrived. No atomic
     * may be used on the flag.
     */
    default void post(
            Region dest,
            long destOffset,
            Memory source,
            long sourceOffset,
            long bytes,
            long flagOffset,
            long flag,
            int pe) {
        putSignal(dest, destOffset, source, sourceOffset, bytes, AtomicOp.SWAP, dest, flagOffset, flag, pe);
    }

    /** A small {@link #get} from a region that the peer may have freed by now. It then reads old data or zeros. */
    default void peek(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        get(dest, destOffset, source, sourceOffset, bytes, pe);
    }

    /**
     * Applies an atomic to an aligned word and returns the old value, sign-extended.
     *
     * @param width 4 or 8
     * @param expected used by {@link AtomicOp#COMPARE_SWAP} alone
     */
    long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe);

    /** Starts an atomic whose old value is not wanted. {@link #quiet} completes it. */
    default void postAtomic(AtomicOp op, Region dest, long offset, int width, long operand, int pe) {
        fetchAtomic(op, dest, offset, width, operand, 0, pe);
    }

    /** Makes each PE receive the puts and atomics before this call ahead of those after it. */
    void fence();

    /** Completes every operation so far. */
    void quiet();

    /** Moves operations along without waiting, and returns how much it did. */
    default int progress() {
        return 0;
    }

    /** A peer's part of a host region, if loads and stores reach it. */
    default @Nullable MemorySegment mapped(Region region, int pe) {
        return null;
    }

    /** The address at which this PE's kernels reach a peer's part of a device region, or 0. */
    default long mappedAddress(Region region, int pe) {
        return 0;
    }

    /** Releases the context. The runtime calls it. */
    @Override
    default void close() {}
}
