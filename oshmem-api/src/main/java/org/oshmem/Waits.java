package org.oshmem;

import org.jspecify.annotations.Nullable;

/**
 * Waits until, or tests whether, the calling PE's own elements meet a condition. This is how a PE notices that another
 * has put a flag or updated a counter. Once a call has seen the condition hold, the data that the writer put before its
 * {@link Context#fence} are visible too.
 *
 * <p>The arrays must be in host memory; a device array is refused with an {@link IllegalArgumentException}. A wait
 * throws {@link JobFailedException} if the job fails, and {@link ShmemException} if its thread is interrupted.
 *
 * <h2>Calls on many elements</h2>
 *
 * <p>The methods with {@code All}, {@code Any} or {@code Some} in their names examine a whole array; pass a slice to
 * examine less. Their other arguments are:
 *
 * <ul>
 *   <li>{@code excluded}: element {@code i} is ignored if {@code excluded[i]} is true. Null includes every element. If
 *       no element is included, a wait returns at once.
 *   <li>{@code values}, in the {@code Vector} forms: element {@code i} is compared with {@code values[i]}.
 *   <li>{@code indices}, in the {@code Some} forms: an output, whose first entries receive the indices of the elements
 *       that meet the condition.
 * </ul>
 *
 * <p>Each of those must be at least as long as the array, or the call throws {@link IllegalArgumentException}.
 */
public interface Waits {
    /** Waits for a short: see {@link #waitUntil(SymmetricLongs, long, Cmp, long)}. */
    void waitUntil(SymmetricShorts array, long index, Cmp cmp, short value);

    /** Tests a short: see {@link #test(SymmetricLongs, long, Cmp, long)}. */
    @CheckReturnValue
    boolean test(SymmetricShorts array, long index, Cmp cmp, short value);

    /** Waits for an int: see {@link #waitUntil(SymmetricLongs, long, Cmp, long)}. */
    void waitUntil(SymmetricInts array, long index, Cmp cmp, int value);

    /** Tests an int: see {@link #test(SymmetricLongs, long, Cmp, long)}. */
    @CheckReturnValue
    boolean test(SymmetricInts array, long index, Cmp cmp, int value);

    /**
     * Waits until this PE's {@code array[index]} meets a condition.
     *
     * @param cmp the comparison, with the element on its left: {@link Cmp#GE} waits for {@code array[index] >= value}
     */
    void waitUntil(SymmetricLongs array, long index, Cmp cmp, long value);

    /**
     * Returns whether this PE's {@code array[index]} meets a condition now, without waiting. Unlike the array's own
     * {@code get}, it is safe to poll with.
     *
     * @param cmp the comparison, with the element on its left
     */
    @CheckReturnValue
    boolean test(SymmetricLongs array, long index, Cmp cmp, long value);

    /** Atomically reads one of this PE's signal words, which {@link Context#putSignal} updates. */
    long signalFetch(SymmetricLongs signals, long index);

    /**
     * Waits until one of this PE's signal words meets a condition. The data of the {@link Context#putSignal} that
     * updated it are then visible.
     *
     * @param cmp the comparison, with the word on its left. Signal words are unsigned, so {@link Cmp#GT} acts as
     *     {@link Cmp#GT_UNSIGNED}, and so on.
     * @return the word's value that met the condition
     */
    long signalWaitUntil(SymmetricLongs signals, long index, Cmp cmp, long value);

    /** The form of {@link #waitUntilAll(SymmetricLongs, boolean[], Cmp, long)} for ints. */
    void waitUntilAll(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int value);

    /** Waits until each included element has met the condition. They need not all meet it at the same moment. */
    void waitUntilAll(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long value);

    /** Like {@code waitUntilAll}, but compares element {@code i} with {@code values[i]}. */
    void waitUntilAllVector(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int[] values);

    /** Like {@code waitUntilAll}, but compares element {@code i} with {@code values[i]}. */
    void waitUntilAllVector(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long[] values);

    /** The form of {@link #waitUntilAny(SymmetricLongs, boolean[], Cmp, long)} for ints. */
    long waitUntilAny(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int value);

    /**
     * Waits until any included element meets the condition. If several do, repeated calls return each of them sooner or
     * later, so none is starved.
     *
     * @return the index of such an element, or -1 if no element is included
     */
    long waitUntilAny(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long value);

    /** Like {@code waitUntilAny}, but compares element {@code i} with {@code values[i]}. */
    long waitUntilAnyVector(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int[] values);

    /** Like {@code waitUntilAny}, but compares element {@code i} with {@code values[i]}. */
    long waitUntilAnyVector(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long[] values);

    /** The form of {@link #waitUntilSome(SymmetricLongs, long[], boolean[], Cmp, long)} for ints. */
    int waitUntilSome(SymmetricInts array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, int value);

    /**
     * Waits until at least one included element meets the condition, and reports all that do.
     *
     * @param indices receives the indices of all included elements that meet the condition, in rising order
     * @return the number of indices stored, which is 0 only if no element is included
     */
    int waitUntilSome(SymmetricLongs array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, long value);

    /** Like {@code waitUntilSome}, but compares element {@code i} with {@code values[i]}. */
    int waitUntilSomeVector(SymmetricInts array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, int[] values);

    /** Like {@code waitUntilSome}, but compares element {@code i} with {@code values[i]}. */
    int waitUntilSomeVector(
            SymmetricLongs array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, long[] values);

    /** The form of {@link #testAll(SymmetricLongs, boolean[], Cmp, long)} for ints. */
    @CheckReturnValue
    boolean testAll(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int value);

    /**
     * Tests, without waiting, whether every included element meets the condition.
     *
     * @return true if they all do, or if no element is included
     */
    @CheckReturnValue
    boolean testAll(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long value);

    /** Like {@code testAll}, but compares element {@code i} with {@code values[i]}. */
    @CheckReturnValue
    boolean testAllVector(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int[] values);

    /** Like {@code testAll}, but compares element {@code i} with {@code values[i]}. */
    @CheckReturnValue
    boolean testAllVector(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long[] values);

    /** The form of {@link #testAny(SymmetricLongs, boolean[], Cmp, long)} for ints. */
    @CheckReturnValue
    long testAny(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int value);

    /**
     * Looks, without waiting, for an included element that meets the condition. If several do, repeated calls return
     * each of them sooner or later.
     *
     * @return the index of such an element, or -1 if there is none
     */
    @CheckReturnValue
    long testAny(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long value);

    /** Like {@code testAny}, but compares element {@code i} with {@code values[i]}. */
    @CheckReturnValue
    long testAnyVector(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int[] values);

    /** Like {@code testAny}, but compares element {@code i} with {@code values[i]}. */
    @CheckReturnValue
    long testAnyVector(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long[] values);

    /** The form of {@link #testSome(SymmetricLongs, long[], boolean[], Cmp, long)} for ints. */
    @CheckReturnValue
    int testSome(SymmetricInts array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, int value);

    /**
     * Reports, without waiting, all included elements that meet the condition.
     *
     * @param indices receives the indices of all included elements that meet the condition, in rising order
     * @return the number of indices stored, which may be 0
     */
    @CheckReturnValue
    int testSome(SymmetricLongs array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, long value);

    /** Like {@code testSome}, but compares element {@code i} with {@code values[i]}. */
    @CheckReturnValue
    int testSomeVector(SymmetricInts array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, int[] values);

    /** Like {@code testSome}, but compares element {@code i} with {@code values[i]}. */
    @CheckReturnValue
    int testSomeVector(SymmetricLongs array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, long[] values);
}
