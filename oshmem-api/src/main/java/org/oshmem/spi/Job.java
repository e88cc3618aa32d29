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
}
