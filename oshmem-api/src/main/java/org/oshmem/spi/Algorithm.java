package org.oshmem.spi;

/**
 * One way to do one collective, for one team on one PE. Calls come one at a time.
 *
 * <p>It may touch a peer's {@code dest} and {@code source} only while that peer is inside the call. When it returns,
 * this PE's {@code dest} is final and its {@code source} is free. A fast peer may by then be in the next call, which
 * may be of any algorithm.
 */
@FunctionalInterface
public interface Algorithm {
    /** Does this member's part. An exception fails the job. */
    void run(Call call);
}
