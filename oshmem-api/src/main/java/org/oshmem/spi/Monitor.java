package org.oshmem.spi;

/** Hears of one PE's calls. It changes neither the transports nor the algorithms, and must not communicate. */
public interface Monitor extends AutoCloseable {
    /** Called as a call returns, on its thread; threads may call at once. A call that throws is left out. */
    void observe(Event event);

    /** The job has failed, and this process may be killed soon. Called from any thread, perhaps twice. */
    default void jobFailed(int culprit, String reason) {}

    /** The PE has ended, well or badly. */
    @Override
    default void close() {}
}
