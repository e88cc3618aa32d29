package org.oshmem;

import org.jspecify.annotations.Nullable;

/**
 * Waits and tests on this PE's own elements of host arrays. When one finds what it looks for, what the writer put and
 * fenced before that is visible.
 *
 * <p>The forms for many elements look at a whole array; pass a slice for less. An element is left out if its place in
 * {@code excluded} is true, and a null mask includes all. Masks, values and indices are at least as long as the array.
 * With nothing included they return at once. Repeated calls for <em>any</em> element return each true one in time.
 */
public interface Waits {
    /** Waits until the element compares as asked. */
    void waitUntil(SymmetricShorts array, long index, Cmp cmp, short value);

    /** Whether the element compares as asked. */
    boolean test(SymmetricShorts array, long index, Cmp cmp, short value);

    /** Waits until the element compares as asked. */
    void waitUntil(SymmetricInts array, long index, Cmp cmp, int value);

    /** Whether the element compares as asked. */
    boolean test(SymmetricInts array, long index, Cmp cmp, int value);

    /** Waits until the element compares as asked. */
    void waitUntil(SymmetricLongs array, long index, Cmp cmp, long value);

    /** Whether the element compares as asked. */
    boolean test(SymmetricLongs array, long index, Cmp cmp, long value);

    /** Reads a signal word. */
    long signalFetch(SymmetricLongs signals, long index);

    /** Waits until a signal word compares as asked, as unsigned, and returns the value that did. */
    long signalWaitUntil(SymmetricLongs signals, long index, Cmp cmp, long value);

    /** Waits until each included element has compared true. */
    void waitUntilAll(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int value);

    /** Waits until each included element has compared true. */
    void waitUntilAll(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long value);

    /** {@code waitUntilAll} with a value for each element. */
    void waitUntilAllVector(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int[] values);

    /** {@code waitUntilAll} with a value for each element. */
    void waitUntilAllVector(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long[] values);

    /** Waits for one included element and returns its index; -1 if none is included. */
    long waitUntilAny(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int value);

    /** Waits for one included element and returns its index; -1 if none is included. */
    long waitUntilAny(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long value);

    /** {@code waitUntilAny} with a value for each element. */
    long waitUntilAnyVector(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int[] values);

    /** {@code waitUntilAny} with a value for each element. */
    long waitUntilAnyVector(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long[] values);

    /** Waits for at least one included element, stores the indices of all that compare true, and returns how many. */
    int waitUntilSome(SymmetricInts array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, int value);

    /** Waits for at least one included element, stores the indices of all that compare true, and returns how many. */
    int waitUntilSome(SymmetricLongs array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, long value);

    /** {@code waitUntilSome} with a value for each element. */
    int waitUntilSomeVector(SymmetricInts array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, int[] values);

    /** {@code waitUntilSome} with a value for each element. */
    int waitUntilSomeVector(
            SymmetricLongs array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, long[] values);

    /** Whether every included element compares true. */
    boolean testAll(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int value);

    /** Whether every included element compares true. */
    boolean testAll(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long value);

    /** {@code testAll} with a value for each element. */
    boolean testAllVector(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int[] values);

    /** {@code testAll} with a value for each element. */
    boolean testAllVector(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long[] values);

    /** The index of an included element that compares true, or -1. */
    long testAny(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int value);

    /** The index of an included element that compares true, or -1. */
    long testAny(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long value);

    /** {@code testAny} with a value for each element. */
    long testAnyVector(SymmetricInts array, boolean @Nullable [] excluded, Cmp cmp, int[] values);

    /** {@code testAny} with a value for each element. */
    long testAnyVector(SymmetricLongs array, boolean @Nullable [] excluded, Cmp cmp, long[] values);

    /** Stores the indices of the included elements that compare true, and returns how many. */
    int testSome(SymmetricInts array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, int value);

    /** Stores the indices of the included elements that compare true, and returns how many. */
    int testSome(SymmetricLongs array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, long value);

    /** {@code testSome} with a value for each element. */
    int testSomeVector(SymmetricInts array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, int[] values);

    /** {@code testSome} with a value for each element. */
    int testSomeVector(SymmetricLongs array, long[] indices, boolean @Nullable [] excluded, Cmp cmp, long[] values);
}
