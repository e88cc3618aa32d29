package org.oshmem.spi;

import org.oshmem.JobFailedException;

/**
 * The job, as a transport, a transfer or a monitor sees it. PE numbers are those of the world team. Implemented by the
 * runtime.
 */
public interface Job {
    /** Returns this PE's number, from 0. */
    int myPe();

    /** Returns the number of PEs in the job. */
    int nPes();

    /** Returns whether {@code pe} runs on the same host as this PE. */
    boolean sharesHost(int pe);

    /**
     * Returns whether the runtime started all PEs as threads of this JVM. If so, {@link Region#backingOf} gives direct
     * access to their memory.
     */
    boolean isOneJvm();

    /** Returns the waiter for waits inside the transport, such as for a reply. It takes world PE numbers. */
    Waiter waiter();

    /**
     * Fails the job on every PE, unless it has already failed. Any thread may call it, and it does not block.
     *
     * @param culprit the PE that caused the failure, such as one that no longer answers
     * @param reason a sentence for the user, which names that PE
     * @return the exception for the job's first failure. Throw it if this thread is inside a call that the program
     *     made; a background thread can ignore it.
     */
    default JobFailedException fail(int culprit, String reason) {
        return new JobFailedException(culprit, reason, null);
    }

    /**
     * Fails the job because a background thread of the component threw, unless the PE has closed. Unlike a call of
     * {@link #fail} with a text that names {@code thrown}, this works even when the Java heap is full.
     */
    default void failBecauseOf(Throwable thrown) {
        JobFailedException _ = fail(myPe(), "PE " + myPe() + " threw " + thrown);
    }

    /**
     * Returns whether this PE knows that the job has failed. A background thread must then stop touching the program's
     * memory, which the program may free.
     */
    default boolean hasFailed() {
        return false;
    }

    /**
     * Tells the user of a problem that does not stop the job. The message goes where the library's own warnings do: to
     * SLF4J's back end, or else to standard error unless the PE is embedded. Any thread may call it.
     */
    default void warn(String message) {
        System.getLogger("org.oshmem").log(System.Logger.Level.WARNING, message);
    }

    /**
     * Returns the number of the GPU that the program asked for in {@link org.oshmem.Shmem#device(int)}, or -1 if the
     * transport may choose one.
     */
    default int deviceOrdinal() {
        return -1;
    }
}
