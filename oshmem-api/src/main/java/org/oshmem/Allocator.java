package org.oshmem;

/**
 * Makes symmetric arrays in one memory space. Every call is collective on the world team and ends in a barrier. Arrays
 * start zeroed and may be empty. The heap grows as needed; if it cannot, every PE gets an
 * {@link OutOfSymmetricMemoryException}.
 */
public interface Allocator {
    /** An array of any type, for code that is generic in it. The result is one of the six typed interfaces. */
    <T> Symmetric<T> malloc(ElementType<T> type, long count);

    /** An array of {@code count} bytes. */
    default SymmetricBytes mallocBytes(long count) {
        return (SymmetricBytes) malloc(ElementType.BYTE, count);
    }

    /** An array of {@code count} shorts. */
    default SymmetricShorts mallocShorts(long count) {
        return (SymmetricShorts) malloc(ElementType.SHORT, count);
    }

    /** An array of {@code count} ints. */
    default SymmetricInts mallocInts(long count) {
        return (SymmetricInts) malloc(ElementType.INT, count);
    }

    /** An array of {@code count} longs. */
    default SymmetricLongs mallocLongs(long count) {
        return (SymmetricLongs) malloc(ElementType.LONG, count);
    }

    /** An array of {@code count} floats. */
    default SymmetricFloats mallocFloats(long count) {
        return (SymmetricFloats) malloc(ElementType.FLOAT, count);
    }

    /** An array of {@code count} doubles. */
    default SymmetricDoubles mallocDoubles(long count) {
        return (SymmetricDoubles) malloc(ElementType.DOUBLE, count);
    }
}
