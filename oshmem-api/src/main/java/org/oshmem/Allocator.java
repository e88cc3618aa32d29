package org.oshmem;

/**
 * Allocates symmetric arrays in one memory space: {@link Shmem} does so in host memory, and
 * {@link org.oshmem.device.Device} on the GPU. {@link Shmem#free} frees both kinds; the garbage collector does not.
 *
 * <p>Every allocation is collective on the world team, so all PEs must ask for the same type and count. It ends in a
 * barrier, so a PE may write to the other PEs' elements as soon as it returns. The heap grows as needed.
 *
 * <p>The exception is an array of length 0. Allocating or freeing one is not collective, and returns at once.
 */
public interface Allocator {
    /**
     * Allocates an array of any element type, filled with zeros. This form is for code that is generic in the type;
     * other code can use {@link #mallocLongs} and its siblings.
     *
     * @param count the number of elements on each PE, which may be 0
     * @return the array, which implements the interface for its type, such as {@link SymmetricLongs}
     * @throws OutOfSymmetricMemoryException on every PE, if any PE lacks the memory or the array would exceed the
     *     parameter {@code shmem_base_symmetric_size}. The job can go on.
     */
    <T> Symmetric<T> malloc(ElementType<T> type, long count);

    /** Allocates {@code count} bytes on each PE: see {@link #malloc}. */
    default SymmetricBytes mallocBytes(long count) {
        return (SymmetricBytes) malloc(ElementType.BYTE, count);
    }

    /** Allocates {@code count} shorts on each PE: see {@link #malloc}. */
    default SymmetricShorts mallocShorts(long count) {
        return (SymmetricShorts) malloc(ElementType.SHORT, count);
    }

    /** Allocates {@code count} ints on each PE: see {@link #malloc}. */
    default SymmetricInts mallocInts(long count) {
        return (SymmetricInts) malloc(ElementType.INT, count);
    }

    /** Allocates {@code count} longs on each PE: see {@link #malloc}. */
    default SymmetricLongs mallocLongs(long count) {
        return (SymmetricLongs) malloc(ElementType.LONG, count);
    }

    /** Allocates {@code count} floats on each PE: see {@link #malloc}. */
    default SymmetricFloats mallocFloats(long count) {
        return (SymmetricFloats) malloc(ElementType.FLOAT, count);
    }

    /** Allocates {@code count} doubles on each PE: see {@link #malloc}. */
    default SymmetricDoubles mallocDoubles(long count) {
        return (SymmetricDoubles) malloc(ElementType.DOUBLE, count);
    }
}
