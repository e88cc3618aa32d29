package org.oshmem.spi;

/** What a {@link Transfer} needs to do its work. Implemented by the runtime. */
public interface TransferContext {
    /** Returns the job. */
    Job job();

    /** Returns this PE's GPU. */
    GpuPort gpu();

    /**
     * Returns one-sided operations on host memory, in a context that only the transfer uses. It takes world PE numbers.
     */
    Spml spml();

    /**
     * Starts a daemon thread that counts as the library's in deadlock detection, whenever it is started. A thread that
     * counted as the program's would keep the runtime from ever ending a deadlocked job: see
     * {@linkplain org.oshmem.spi the package description}.
     *
     * @param name the thread's name
     * @param body what it runs. It must only carry out what kernels have asked for, and must end when the transfer is
     *     closed.
     * @return the thread, already started
     */
    Thread startThread(String name, Runnable body);
}
