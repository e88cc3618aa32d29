package org.oshmem.spi;

/** What a {@link Transfer} works with. Made by the runtime. */
public interface TransferContext {
    /** The job. */
    Job job();

    /** This PE's GPU. */
    GpuPort gpu();

    /** A context of the transfer's own, for host memory, that takes world PE numbers. */
    Spml spml();

    /**
     * Starts a daemon thread that only carries out what kernels have asked for. The runtime takes any other new thread for
     * the program's, and while one lives it fails no wait as hopeless.
     */
    Thread startThread(String name, Runnable body);
}
