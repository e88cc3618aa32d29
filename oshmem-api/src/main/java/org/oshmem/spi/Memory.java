package org.oshmem.spi;

import java.lang.foreign.MemorySegment;
import org.oshmem.MemorySpace;

/** A range of this PE's own memory, symmetric or not. It is the local side of an {@link Spml} operation. */
public interface Memory {
    /** Returns whether it is host memory or device memory. */
    MemorySpace space();

    /** Returns its size in bytes. */
    long size();

    /**
     * Returns the address of its first byte, if it is native or device memory. For a Java array the value is
     * meaningless; {@code segment().isNative()} tells the two kinds of host memory apart.
     */
    long address();

    /**
     * Returns the memory as a segment, which may be backed by a Java array.
     *
     * @throws UnsupportedOperationException if it is not host memory
     */
    MemorySegment segment();

    /** Wraps a segment, so that it can be the local side of an operation. Nothing is copied. */
    static Memory of(MemorySegment segment) {
        return new HostMemory(segment);
    }
}
