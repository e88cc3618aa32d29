package org.oshmem.spi;

/**
 * Is told of each call that one PE makes, for example to write a trace. Having one does not change which transports and
 * algorithms are used. It must not communicate with other PEs.
 */
public interface Monitor extends AutoCloseable {
    /**
     * Reports a call that is about to return; a call that throws is not reported. It runs on the thread that did the
     * work, so it must be thread-safe and should be quick.
     *
     * @param event the call, which is valid only until this method returns
     */
    void observe(Event event);

    /**
     * Reports that the job has failed. The process may be killed soon, so write out what is buffered. It may be called
     * from any thread, and more than once.
     *
     * @param culprit the world number of the PE that caused the failure, or -1 if none did
     */
    default void jobFailed(int culprit, String reason) {}

    /** Reports that the PE has ended, whether or not the job failed. */
    @Override
    default void close() {}
}
