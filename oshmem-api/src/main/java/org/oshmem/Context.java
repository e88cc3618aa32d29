package org.oshmem;

/**
 * One-sided operations: a <em>put</em> writes another PE's symmetric array, a <em>get</em> reads it, and an
 * {@linkplain Atomics atomic} updates one of its elements. The target PE makes no call for this, and may be the caller
 * itself. Every {@code pe} argument is a number in the context's {@link #team}.
 *
 * <p>{@link Shmem} is the default context, and {@link Team#createContext} makes others. Each context orders and
 * completes its operations independently, so a thread with its own need not wait for other threads' transfers. Any
 * number of threads may share a context, unless the program promised otherwise with a {@link ContextOption}.
 *
 * <h2>When data arrive</h2>
 *
 * <ul>
 *   <li>A put returns as soon as its source may be reused. The data may reach the target as late as the next
 *       {@link #quiet} on this context; a barrier includes a {@code quiet} of the default context.
 *   <li>Puts may arrive in any order, even at one PE, unless there is a {@link #fence} between them.
 *   <li>A get returns when the data are in its destination.
 *   <li>The methods whose names end in {@code Nbi} ("non-blocking, implicit") may return sooner, and go on using their
 *       local memory until the next {@code quiet}.
 * </ul>
 *
 * <p>Atomics are atomic with respect to each other and to the methods of {@link Waits}, but not with respect to puts
 * and gets.
 *
 * <p>The two sides of a put or get may each be in host or device memory. These calls do not wait for work on GPU
 * streams.
 */
public interface Context extends Atomics, AutoCloseable {
    /** Returns the team whose PE numbers this context takes. For the default context, that is the world team. */
    Team team();

    /**
     * Completes the context's operations and destroys it. Not collective. Closing again does nothing. On the default
     * context, this is {@link Shmem#close}.
     */
    @Override
    void close();

    /**
     * Hints that a burst of small operations follows, which the library may batch. It changes no result, and this
     * release makes no use of it.
     *
     * @param totalOps an estimate of the number of operations, 0 or more
     */
    void sessionStart(long totalOps);

    /**
     * Ends the burst that {@link #sessionStart} announced. It does not complete the operations; call {@link #quiet} for
     * that.
     */
    void sessionStop();

    /** Puts one byte: see {@link #p(SymmetricLongs, long, long, int)}. */
    void p(SymmetricBytes dest, long index, byte value, int pe);

    /** Puts one short: see {@link #p(SymmetricLongs, long, long, int)}. */
    void p(SymmetricShorts dest, long index, short value, int pe);

    /** Puts one int: see {@link #p(SymmetricLongs, long, long, int)}. */
    void p(SymmetricInts dest, long index, int value, int pe);

    /**
     * Puts one value: writes it to {@code dest[index]} on the target PE. Like any put, it may arrive as late as the
     * next {@link #quiet}. It is not atomic.
     *
     * @param pe the target's number in this context's team
     */
    void p(SymmetricLongs dest, long index, long value, int pe);

    /** Puts one float: see {@link #p(SymmetricLongs, long, long, int)}. */
    void p(SymmetricFloats dest, long index, float value, int pe);

    /** Puts one double: see {@link #p(SymmetricLongs, long, long, int)}. */
    void p(SymmetricDoubles dest, long index, double value, int pe);

    /** Gets one byte: see {@link #g(SymmetricLongs, long, int)}. */
    byte g(SymmetricBytes source, long index, int pe);

    /** Gets one short: see {@link #g(SymmetricLongs, long, int)}. */
    short g(SymmetricShorts source, long index, int pe);

    /** Gets one int: see {@link #g(SymmetricLongs, long, int)}. */
    int g(SymmetricInts source, long index, int pe);

    /**
     * Gets one value, and waits for it. It is not atomic.
     *
     * @param pe the target's number in this context's team
     * @return the value of {@code source[index]} on the target PE
     */
    long g(SymmetricLongs source, long index, int pe);

    /** Gets one float: see {@link #g(SymmetricLongs, long, int)}. */
    float g(SymmetricFloats source, long index, int pe);

    /** Gets one double: see {@link #g(SymmetricLongs, long, int)}. */
    double g(SymmetricDoubles source, long index, int pe);

    /**
     * Copies elements from the start of a local span to the start of an array on the target PE. When the call returns,
     * {@code source} may be reused; the data may arrive as late as the next {@link #quiet}.
     *
     * @param dest the array to write on the target
     * @param source the calling PE's memory, which need not be symmetric
     * @param count the number of elements, which may be 0
     * @param pe the target's number in this context's team
     */
    <T> void put(Symmetric<T> dest, Span<T> source, long count, int pe);

    /**
     * Like {@link #put(Symmetric, Span, long, int)}, but from {@code source[sourceIndex]} on and to
     * {@code dest[destIndex]} on. This saves making slices.
     */
    <T> void put(Symmetric<T> dest, long destIndex, Span<T> source, long sourceIndex, long count, int pe);

    /**
     * Copies elements from the start of an array on the target PE to the start of a local span, and returns when they
     * are there.
     *
     * @param dest the calling PE's memory, which need not be symmetric
     * @param source the array to read on the target
     * @param count the number of elements, which may be 0
     * @param pe the target's number in this context's team
     */
    <T> void get(Span<T> dest, Symmetric<T> source, long count, int pe);

    /**
     * Like {@link #get(Span, Symmetric, long, int)}, but from {@code source[sourceIndex]} on and to
     * {@code dest[destIndex]} on. This saves making slices.
     */
    <T> void get(Span<T> dest, long destIndex, Symmetric<T> source, long sourceIndex, long count, int pe);

    /**
     * Puts elements that are spaced out: for each {@code i} below {@code count}, it copies the local
     * {@code source[i * sourceStride]} to {@code dest[i * destStride]} on the target PE. It completes as any put does.
     *
     * @param destStride the distance from one element to the next in {@code dest}, at least 1
     * @param sourceStride the distance from one element to the next in {@code source}, at least 1
     */
    <T> void iput(Symmetric<T> dest, Span<T> source, long destStride, long sourceStride, long count, int pe);

    /**
     * Gets elements that are spaced out: for each {@code i} below {@code count}, it copies
     * {@code source[i * sourceStride]} on the target PE to the local {@code dest[i * destStride]}. It returns when they
     * are there.
     *
     * @param destStride the distance from one element to the next in {@code dest}, at least 1
     * @param sourceStride the distance from one element to the next in {@code source}, at least 1
     */
    <T> void iget(Span<T> dest, Symmetric<T> source, long destStride, long sourceStride, long count, int pe);

    /**
     * Like {@link #put(Symmetric, Span, long, int)}, but it may return before it has read the source. Do not change or
     * free {@code source} until the next {@link #quiet} on this context.
     */
    <T> void putNbi(Symmetric<T> dest, Span<T> source, long count, int pe);

    /**
     * Like {@link #get(Span, Symmetric, long, int)}, but it may return before the data have arrived. Do not use or free
     * {@code dest} until the next {@link #quiet} on this context.
     */
    <T> void getNbi(Span<T> dest, Symmetric<T> source, long count, int pe);

    /**
     * Like {@link #iput}, but for blocks of adjacent elements, such as the rows of a part of a matrix.
     *
     * @param destStride the elements from the start of one block to the start of the next in {@code dest}; at least
     *     {@code blockSize}
     * @param sourceStride the same in {@code source}
     * @param blockSize the number of elements in each block
     * @param blocks the number of blocks
     */
    <T> void ibput(
            Symmetric<T> dest, Span<T> source, long destStride, long sourceStride, long blockSize, long blocks, int pe);

    /** Like {@link #iget}, but for blocks of adjacent elements. The strides and sizes are those of {@link #ibput}. */
    <T> void ibget(
            Span<T> dest, Symmetric<T> source, long destStride, long sourceStride, long blockSize, long blocks, int pe);

    /**
     * Puts data, and then atomically updates a <em>signal word</em> on the same PE. A PE that sees the update, usually
     * in {@link Waits#signalWaitUntil}, also sees this call's data, with no fence needed. That says nothing about
     * earlier puts. When the call returns, {@code source} may be reused.
     *
     * @param count the number of elements to put, which may be 0
     * @param signals the host array that holds the signal word
     * @param index the signal word's place in {@code signals}
     * @param value what to store in the word or add to it, as {@code op} says
     * @param pe the target's number in this context's team
     * @throws IllegalArgumentException if the signal word is on the GPU, or is one of the elements being put
     */
    <T> void putSignal(
            Symmetric<T> dest,
            Span<T> source,
            long count,
            SymmetricLongs signals,
            long index,
            long value,
            SignalOp op,
            int pe);

    /**
     * Like {@link #putSignal}, but do not change or free {@code source} until the next {@link #quiet} on this context.
     */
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

    /** Atomically sets a signal word on the target PE, as {@link #putSignal} does, but sends no data. */
    default void signalSet(SymmetricLongs signals, long index, long value, int pe) {
        atomicSet(signals, index, value, pe);
    }

    /** Atomically adds to a signal word on the target PE, as {@link #putSignal} does, but sends no data. */
    default void signalAdd(SymmetricLongs signals, long index, long value, int pe) {
        atomicAdd(signals, index, value, pe);
    }

    /**
     * Like {@link #quiet}, but it need only complete the operations on the given PEs. It may complete others too.
     *
     * @param pes numbers in this context's team; with none, the call does nothing
     */
    void peQuiet(int... pes);

    /**
     * Orders this context's operations to each target: a PE receives the puts and atomics made before the fence ahead
     * of those made after it. Use it between data and the flag that announces them. Unlike {@link #quiet}, it need not
     * wait for anything to arrive, and it gives no order between different targets.
     */
    void fence();

    /**
     * Waits until every operation made on this context so far is complete. Puts and atomics are then visible to all
     * PEs, and the local memory of non-blocking calls may be used again. Not collective.
     */
    void quiet();
}
