package org.oshmem;

/**
 * One-sided operations, with their own ordering and completion. The target PE takes no part, and may be the caller.
 *
 * <p>A put returns once its source is free. It reaches the target by the next {@link #quiet} or barrier, and in any
 * order unless a {@link #fence} lies between. A get returns with the data. Atomics are atomic against each other and
 * against waits, but not against puts and gets.
 */
public interface Context extends Atomics, AutoCloseable {
    /** The team whose numbers this context takes. */
    Team team();

    /** Completes the context's operations and destroys it. Closing again does nothing. */
    @Override
    void close();

    /** Says that a burst of about {@code totalOps} small operations follows, which may be batched. Only a hint. */
    void sessionStart(long totalOps);

    /** Ends the burst. It is not a {@link #quiet}. */
    void sessionStop();
    /** Puts one value. */
    void p(SymmetricBytes dest, long index, byte value, int pe);

    /** Puts one value. */
    void p(SymmetricShorts dest, long index, short value, int pe);

    /** Puts one value. */
    void p(SymmetricInts dest, long index, int value, int pe);

    /** Puts one value. */
    void p(SymmetricLongs dest, long index, long value, int pe);

    /** Puts one value. */
    void p(SymmetricFloats dest, long index, float value, int pe);

    /** Puts one value. */
    void p(SymmetricDoubles dest, long index, double value, int pe);

    /** Gets one value. */
    byte g(SymmetricBytes source, long index, int pe);

    /** Gets one value. */
    short g(SymmetricShorts source, long index, int pe);

    /** Gets one value. */
    int g(SymmetricInts source, long index, int pe);

    /** Gets one value. */
    long g(SymmetricLongs source, long index, int pe);

    /** Gets one value. */
    float g(SymmetricFloats source, long index, int pe);

    /** Gets one value. */
    double g(SymmetricDoubles source, long index, int pe);

    /** Puts the first {@code count} elements of {@code source} at the start of {@code dest} on {@code pe}. */
    <T> void put(Symmetric<T> dest, Span<T> source, long count, int pe);

    /** Puts {@code count} elements, from and to the given indices. */
    <T> void put(Symmetric<T> dest, long destIndex, Span<T> source, long sourceIndex, long count, int pe);

    /** Gets the first {@code count} elements of {@code source} on {@code pe} into the start of {@code dest}. */
    <T> void get(Span<T> dest, Symmetric<T> source, long count, int pe);

    /** Gets {@code count} elements, from and to the given indices. */
    <T> void get(Span<T> dest, long destIndex, Symmetric<T> source, long sourceIndex, long count, int pe);

    /** Puts {@code source[i * sourceStride]} at {@code dest[i * destStride]}, for {@code i < count}. Strides are 1 or more. */
    <T> void iput(Symmetric<T> dest, Span<T> source, long destStride, long sourceStride, long count, int pe);

    /** Gets {@code source[i * sourceStride]} into {@code dest[i * destStride]}, for {@code i < count}. Strides are 1 or more. */
    <T> void iget(Span<T> dest, Symmetric<T> source, long destStride, long sourceStride, long count, int pe);

    /** {@code put} that may read {@code source} until the next {@link #quiet}. */
    <T> void putNbi(Symmetric<T> dest, Span<T> source, long count, int pe);

    /** {@code get} whose data may arrive as late as the next {@link #quiet}. */
    <T> void getNbi(Span<T> dest, Symmetric<T> source, long count, int pe);

    /** {@link #iput} of {@code blocks} blocks. Strides are from block start to block start, and at least the size. */
    <T> void ibput(
            Symmetric<T> dest, Span<T> source, long destStride, long sourceStride, long blockSize, long blocks, int pe);

    /** {@link #iget} of {@code blocks} blocks. Strides are from block start to block start, and at least the size. */
    <T> void ibget(
            Span<T> dest, Symmetric<T> source, long destStride, long sourceStride, long blockSize, long blocks, int pe);

    /** Puts, then updates a signal word on the same PE. Whoever sees that update sees this call's data, if any. */
    <T> void putSignal(
            Symmetric<T> dest,
            Span<T> source,
            long count,
            SymmetricLongs signals,
            long index,
            long value,
            SignalOp op,
            int pe);

    /** {@link #putSignal} that may read {@code source} until the next {@link #quiet}. */
    default <T> void putSignalNbi(
            Symmetric<T> dest,
            Span<T> source,
            long count,
            SymmetricLongs signals,
            long index,
            long value,
            SignalOp op,
            int pe) {
        putSignal(dest, source, count, signals, index, value, op, pe);
    }

    /** Sets a signal word, with no data. */
    default void signalSet(SymmetricLongs signals, long index, long value, int pe) {
        atomicSet(signals, index, value, pe);
    }

    /** Adds to a signal word, with no data. */
    default void signalAdd(SymmetricLongs signals, long index, long value, int pe) {
        atomicAdd(signals, index, value, pe);
    }

    /** {@link #quiet} for at least the operations on these PEs. */
    void peQuiet(int... pes);

    /** Makes each PE receive the puts and atomics before this call ahead of those after it. Completes nothing. */
    void fence();

    /** Completes every operation made on this context so far, and makes it visible to all PEs. */
    void quiet();
}
