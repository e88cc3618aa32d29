package org.oshmem.spi;

/** What a {@link Transfer} works with. Made by the runtime. */
public interface TransferContext {
    /** The job. */
    Job job();

    /** This PE's GPU. */
    GpuPort gpu();

    /** A context of the transfer's own, for host memory, that takes world PE numbers. */
    Spml spml();
}
