package org.oshmem.spi;

/** The job, as a transport sees it. Made by the runtime. */
public interface Job {
    /** This PE's number. */
    int myPe();

    /** The number of PEs. */
    int nPes();

    /** Whether {@code pe} runs on this host. */
    boolean sharesHost(int pe);

    /** Whether all PEs are threads of this JVM. Then {@link Region#backingOf} gives their memory directly. */
    boolean isOneJvm();

    /** For waits inside the transport. */
    Waiter waiter();

    /** The number of the GPU that the program has asked for, or -1 if the transport may choose. */
    default int deviceOrdinal() {
        return -1;
    }
}
