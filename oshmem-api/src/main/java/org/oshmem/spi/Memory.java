package org.oshmem.spi;

import java.lang.foreign.MemorySegment;
import org.oshmem.MemorySpace;

/** A range of this PE's memory, symmetric or not. */
public interface Memory {
    /** Where it lies. */
    MemorySpace space();

    /** The size in bytes. */
    long size();

    /** The address of native or device memory. Meaningless for a Java array. */
    long address();

    /**
     * The memory itself, which may be a Java array.
     *
     * @throws UnsupportedOperationException unless it is in host space
     */
    MemorySegment segment();

    /** Host memory for the local side of an operation. */
    static Memory of(MemorySegment segment) {
        return new HostMemory(segment);
    }
}
