package org.oshmem.spi;

import org.oshmem.JobFailedException;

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

    /**
     * Fails the job, unless it has failed already. For any thread; it does not block. The reason names the culprit.
     *
     * @return what to throw, if this thread is in a call of the program's
     */
    default JobFailedException fail(int culprit, String reason) {
        return new JobFailedException(culprit, reason, null);
    }

    /** The number of the GPU that the program has asked for, or -1 if the transport may choose. */
    default int deviceOrdinal() {
        return -1;
    }
}
