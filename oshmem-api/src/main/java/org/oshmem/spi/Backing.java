package org.oshmem.spi;

/** The memory behind one PE's part of a {@link Region}, as {@link Transport#allocate} returns it. */
public interface Backing extends Memory, AutoCloseable {
    /**
     * Frees the memory. When PEs are threads, the memory lives until the last PE has detached the region, so this may
     * be called on another PE's thread.
     */
    @Override
    void close();
}
