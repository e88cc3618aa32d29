package org.oshmem.spi;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The one-sided operations of one {@link org.oshmem.Context}: puts, gets and atomics, with their own ordering and
 * completion. It must be thread-safe. The name is Open MPI's for this layer.
 *
 * <p>A {@link Transport} implements it, and there {@code pe} is a world PE number. An {@link Algorithm} is given one by
 * the runtime, which takes its group's member numbers and hands each operation to the right transport.
 *
 * <p>The remote side of an operation is a {@link Region}, an offset in it and a PE, which may be this one. The local
 * side is any {@link Memory}. Sizes, offsets and strides are in bytes.
 *
 * <p>A transport need only implement {@link #put}, {@link #get}, {@link #fetchAtomic}, {@link #fence} and
 * {@link #quiet}. The default methods build the other operations from those; override them where you can do better.
 */
public interface Spml extends AutoCloseable {
    /**
     * Starts a write to a peer's part of a region. When it returns, {@code source} may be reused. The data must have
     * arrived by the end of the next {@link #quiet}.
     */
    void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe);

    /** Reads from a peer's part of a region, and returns when the data are in {@code dest}. */
    void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe);

    /**
     * Does a {@link #put} of equally spaced blocks.
     *
     * @param destStride the bytes from the start of one block to the start of the next in {@code dest}
     * @param sourceStride the same in {@code source}
     * @param blockBytes the size of each block
     * @param blocks the number of blocks
     */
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

    /** Does a {@link #get} of equally spaced blocks. The strides and sizes are those of {@link #putStrided}. */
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

    /** Like {@link #put}, but it may go on reading {@code source} until the next {@link #quiet}. */
    default void putNbi(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        put(dest, destOffset, source, sourceOffset, bytes, pe);
    }

    /** Like {@link #get}, but the data may arrive as late as the next {@link #quiet}. */
    default void getNbi(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        get(dest, destOffset, source, sourceOffset, bytes, pe);
    }

    /**
     * Does a {@link #put}, and then an atomic on a 64-bit word of the same PE. Whoever sees the word change must also
     * see the data.
     *
     * @param op {@link AtomicOp#SWAP} to set the word, or {@link AtomicOp#ADD}
     * @param signal the region that holds the word
     * @param value the atomic's operand
     */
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
     * Like {@link #putSignal}, but it may go on reading {@code source} until the next {@link #quiet}.
     *
     * @param bytes the size of the data. It may be 0, and then {@code dest} and {@code source} must not be used.
     */
    default void putSignalNbi(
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
        if (bytes == 0) {
            postAtomic(op, signal, signalOffset, Long.BYTES, value, pe);
        } else {
            putSignal(dest, destOffset, source, sourceOffset, bytes, op, signal, signalOffset, value, pe);
        }
    }

    /**
     * Sends data, and then sets a 64-bit flag in the same region, so that whoever sees the flag also sees the data.
     * This is the cheapest way for an algorithm to send a message. When it returns, {@code source} may be reused.
     *
     * <p>It differs from {@link #putSignal} in two ways. It must arrive even if no {@link #quiet} follows, and needs no
     * acknowledgement: the sender infers from the receiver's later messages that it has arrived. And the flag may be
     * written by a plain store, so no atomic may ever be used on it.
     *
     * @param bytes the size of the data, which may be 0
     * @param flagOffset where the flag lies in {@code dest}, from the start of the region
     * @param flag the value to store there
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

    /**
     * Does a small {@link #get} from a region that the peer may already have freed. In that case it must not fail, but
     * may read old data or zeros. After a {@link #quiet}, it returns only once this context's earlier
     * {@link #post}s to that PE have arrived. Deadlock detection uses that to prove that nothing is still on its way.
     */
    default void peek(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        get(dest, destOffset, source, sourceOffset, bytes, pe);
    }

    /**
     * Applies an atomic operation to a word in a peer's part of a region, and waits for the result.
     *
     * @param offset the word's offset in the region, a multiple of {@code width}
     * @param width the word's size: 4 or 8 bytes
     * @param operand the value to store or to combine with the word
     * @param expected what {@link AtomicOp#COMPARE_SWAP} compares the word with; other operations ignore it
     * @return the word's old value, sign-extended
     */
    long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe);

    /**
     * Like {@link #fetchAtomic}, but it stores the old value in local memory, as late as the next {@link #quiet}.
     *
     * @param result host memory
     * @param resultOffset where the {@code width} bytes of the old value go; it need not be aligned
     */
    default void fetchAtomicNbi(
            Memory result,
            long resultOffset,
            AtomicOp op,
            Region dest,
            long offset,
            int width,
            long operand,
            long expected,
            int pe) {
        long old = fetchAtomic(op, dest, offset, width, operand, expected, pe);
        if (width == Long.BYTES) {
            result.segment().set(JAVA_LONG_UNALIGNED, resultOffset, old);
        } else {
            result.segment().set(JAVA_INT_UNALIGNED, resultOffset, (int) old);
        }
    }

    /**
     * Like {@link #fetchAtomic}, for a caller that does not need the old value. It may take effect as late as the next
     * {@link #quiet}.
     */
    default void postAtomic(AtomicOp op, Region dest, long offset, int width, long operand, int pe) {
        fetchAtomic(op, dest, offset, width, operand, 0, pe);
    }

    /**
     * Ensures that each PE receives this context's puts and atomics from before this call ahead of those after it. It
     * need not wait for them.
     */
    void fence();

    /**
     * Waits until every operation made on this context so far is complete, at its target as well as locally. It should
     * not wait for those that other threads make after it has begun.
     */
    void quiet();

    /**
     * Advances operations that are in flight, without waiting. The runtime calls it often while the PE waits, so it
     * must be cheap when there is nothing to do.
     *
     * @return 0 if there was nothing to do; otherwise a count of the work done, which keeps the waiting thread from
     *     sleeping
     */
    default int progress() {
        return 0;
    }

    /**
     * Gives direct access to a peer's part of a host region. The runtime asks when the region is made, and from then on
     * may read and write the segment itself instead of calling this interface.
     *
     * @return the whole of the peer's part, or null if loads and stores cannot reach it
     */
    default @Nullable MemorySegment mapped(Region region, int pe) {
        return null;
    }

    /**
     * Returns the address at which this PE's kernels can reach a peer's part of a device region, or 0 if they cannot.
     */
    default long mappedAddress(Region region, int pe) {
        return 0;
    }

    /** Releases the context. Only the runtime calls it; an algorithm must not. */
    @Override
    default void close() {}
}
