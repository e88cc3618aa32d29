package org.oshmem;

/**
 * The atomic operations of a {@link Context}, on host arrays. Those that fetch return the old value. The others may
 * return before they take effect; {@link Context#quiet} completes them. Integers wrap round, so they serve as unsigned
 * ones too.
 */
public interface Atomics {
    /** Reads. */
    int atomicFetch(SymmetricInts source, long index, int pe);

    /** Writes. */
    void atomicSet(SymmetricInts dest, long index, int value, int pe);

    /** Writes, and returns the old value. */
    int atomicSwap(SymmetricInts dest, long index, int value, int pe);

    /** Reads. */
    long atomicFetch(SymmetricLongs source, long index, int pe);

    /** Writes. */
    void atomicSet(SymmetricLongs dest, long index, long value, int pe);

    /** Writes, and returns the old value. */
    long atomicSwap(SymmetricLongs dest, long index, long value, int pe);

    /** Reads. */
    float atomicFetch(SymmetricFloats source, long index, int pe);

    /** Writes. */
    void atomicSet(SymmetricFloats dest, long index, float value, int pe);

    /** Writes, and returns the old value. */
    float atomicSwap(SymmetricFloats dest, long index, float value, int pe);

    /** Reads. */
    double atomicFetch(SymmetricDoubles source, long index, int pe);

    /** Writes. */
    void atomicSet(SymmetricDoubles dest, long index, double value, int pe);

    /** Writes, and returns the old value. */
    double atomicSwap(SymmetricDoubles dest, long index, double value, int pe);

    /** Writes {@code value} if the element equals {@code expected}. Returns the old value either way. */
    int atomicCompareSwap(SymmetricInts dest, long index, int expected, int value, int pe);

    /** Adds 1, and returns the old value. */
    default int atomicFetchInc(SymmetricInts dest, long index, int pe) {
        return atomicFetchAdd(dest, index, 1, pe);
    }

    /** Adds 1. */
    default void atomicInc(SymmetricInts dest, long index, int pe) {
        atomicAdd(dest, index, 1, pe);
    }

    /** Adds, and returns the old value. */
    int atomicFetchAdd(SymmetricInts dest, long index, int value, int pe);

    /** Adds. */
    void atomicAdd(SymmetricInts dest, long index, int value, int pe);

    /** Applies a bitwise and, and returns the old value. */
    int atomicFetchAnd(SymmetricInts dest, long index, int value, int pe);

    /** Applies a bitwise and. */
    void atomicAnd(SymmetricInts dest, long index, int value, int pe);

    /** Applies a bitwise or, and returns the old value. */
    int atomicFetchOr(SymmetricInts dest, long index, int value, int pe);

    /** Applies a bitwise or. */
    void atomicOr(SymmetricInts dest, long index, int value, int pe);

    /** Applies a bitwise exclusive or, and returns the old value. */
    int atomicFetchXor(SymmetricInts dest, long index, int value, int pe);

    /** Applies a bitwise exclusive or. */
    void atomicXor(SymmetricInts dest, long index, int value, int pe);

    /** Writes {@code value} if the element equals {@code expected}. Returns the old value either way. */
    long atomicCompareSwap(SymmetricLongs dest, long index, long expected, long value, int pe);

    /** Adds 1, and returns the old value. */
    default long atomicFetchInc(SymmetricLongs dest, long index, int pe) {
        return atomicFetchAdd(dest, index, 1, pe);
    }

    /** Adds 1. */
    default void atomicInc(SymmetricLongs dest, long index, int pe) {
        atomicAdd(dest, index, 1, pe);
    }

    /** Adds, and returns the old value. */
    long atomicFetchAdd(SymmetricLongs dest, long index, long value, int pe);

    /** Adds. */
    void atomicAdd(SymmetricLongs dest, long index, long value, int pe);

    /** Applies a bitwise and, and returns the old value. */
    long atomicFetchAnd(SymmetricLongs dest, long index, long value, int pe);

    /** Applies a bitwise and. */
    void atomicAnd(SymmetricLongs dest, long index, long value, int pe);

    /** Applies a bitwise or, and returns the old value. */
    long atomicFetchOr(SymmetricLongs dest, long index, long value, int pe);

    /** Applies a bitwise or. */
    void atomicOr(SymmetricLongs dest, long index, long value, int pe);

    /** Applies a bitwise exclusive or, and returns the old value. */
    long atomicFetchXor(SymmetricLongs dest, long index, long value, int pe);

    /** Applies a bitwise exclusive or. */
    void atomicXor(SymmetricLongs dest, long index, long value, int pe);

    /** {@code atomicFetch} whose result is in the first element of {@code fetch} after the next quiet. */
    void atomicFetchNbi(Span<Integer> fetch, SymmetricInts source, long index, int pe);

    /** {@code atomicFetch} whose result is in the first element of {@code fetch} after the next quiet. */
    void atomicFetchNbi(Span<Long> fetch, SymmetricLongs source, long index, int pe);

    /** {@code atomicFetch} whose result is in the first element of {@code fetch} after the next quiet. */
    void atomicFetchNbi(Span<Float> fetch, SymmetricFloats source, long index, int pe);

    /** {@code atomicFetch} whose result is in the first element of {@code fetch} after the next quiet. */
    void atomicFetchNbi(Span<Double> fetch, SymmetricDoubles source, long index, int pe);

    /** {@code atomicSwap} whose result is in the first element of {@code fetch} after the next quiet. */
    void atomicSwapNbi(Span<Integer> fetch, SymmetricInts dest, long index, int value, int pe);

    /** {@code atomicSwap} whose result is in the first element of {@code fetch} after the next quiet. */
    void atomicSwapNbi(Span<Long> fetch, SymmetricLongs dest, long index, long value, int pe);

    /** {@code atomicSwap} whose result is in the first element of {@code fetch} after the next quiet. */
    void atomicSwapNbi(Span<Float> fetch, SymmetricFloats dest, long index, float value, int pe);

    /** {@code atomicSwap} whose result is in the first element of {@code fetch} after the next quiet. */
    void atomicSwapNbi(Span<Double> fetch, SymmetricDoubles dest, long index, double value, int pe);

    /** {@code atomicCompareSwap} whose result is in the first element of {@code fetch} after the next quiet. */
    void atomicCompareSwapNbi(Span<Integer> fetch, SymmetricInts dest, long index, int expected, int value, int pe);

    /** {@code atomicCompareSwap} whose result is in the first element of {@code fetch} after the next quiet. */
    void atomicCompareSwapNbi(Span<Long> fetch, SymmetricLongs dest, long index, long expected, long value, int pe);

    /** {@code atomicFetchInc} whose result is in the first element of {@code fetch} after the next quiet. */
    void atomicFetchIncNbi(Span<Integer> fetch, SymmetricInts dest, long index, int pe);

    /** {@code atomicFetchInc} whose result is in the first element of {@code fetch} after the next quiet. */
    void atomicFetchIncNbi(Span<Long> fetch, SymmetricLongs dest, long index, int pe);

    /** {@code atomicFetchAdd} whose result is in the first element of {@code fetch} after the next quiet. */
    void atomicFetchAddNbi(Span<Integer> fetch, SymmetricInts dest, long index, int value, int pe);

    /** {@code atomicFetchAdd} whose result is in the first element of {@code fetch} after the next quiet. */
    void atomicFetchAddNbi(Span<Long> fetch, SymmetricLongs dest, long index, long value, int pe);

    /** {@code atomicFetchAnd} whose result is in the first element of {@code fetch} after the next quiet. */
    void atomicFetchAndNbi(Span<Integer> fetch, SymmetricInts dest, long index, int value, int pe);

    /** {@code atomicFetchAnd} whose result is in the first element of {@code fetch} after the next quiet. */
    void atomicFetchAndNbi(Span<Long> fetch, SymmetricLongs dest, long index, long value, int pe);

    /** {@code atomicFetchOr} whose result is in the first element of {@code fetch} after the next quiet. */
    void atomicFetchOrNbi(Span<Integer> fetch, SymmetricInts dest, long index, int value, int pe);

    /** {@code atomicFetchOr} whose result is in the first element of {@code fetch} after the next quiet. */
    void atomicFetchOrNbi(Span<Long> fetch, SymmetricLongs dest, long index, long value, int pe);

    /** {@code atomicFetchXor} whose result is in the first element of {@code fetch} after the next quiet. */
    void atomicFetchXorNbi(Span<Integer> fetch, SymmetricInts dest, long index, int value, int pe);

    /** {@code atomicFetchXor} whose result is in the first element of {@code fetch} after the next quiet. */
    void atomicFetchXorNbi(Span<Long> fetch, SymmetricLongs dest, long index, long value, int pe);
}
