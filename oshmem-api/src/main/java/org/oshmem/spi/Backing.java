package org.oshmem.spi;

/** The memory that a {@link Transport} made for a region. */
public interface Backing extends Memory, AutoCloseable {
    /** Frees the memory. With PEs as threads, the last PE to detach the region calls it, from its own thread. */
    @Override
    void close();
}
