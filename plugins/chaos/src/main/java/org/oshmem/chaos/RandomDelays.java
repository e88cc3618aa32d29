package org.oshmem.chaos;

import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * One context's seeded random choices. Many operations get no delay and a few get a long one, so that those few are
 * overtaken.
 */
final class RandomDelays {
    private final Random random;
    private final long delayNanos;

    RandomDelays(Network network, int context) {
        long mixed = new SplittableRandom(((long) network.seed() << 32) + ((long) network.myPe() << 12) + context)
                .nextLong();
        this.random = new Random(mixed);
        this.delayNanos = network.delayNanos();
    }

    /** The delay for a transfer of data, in nanoseconds. Half of all transfers are delayed. */
    long dataDelay() {
        return delay(random.nextInt(4));
    }

    /**
     * The delay for an atomic. It is 0 more often than for data, since the usual bug is a flag that overtakes its data.
     */
    long flagDelay() {
        return delay(random.nextInt(12));
    }

    private long delay(int roll) {
        return roll > 1 ? 0 : random.nextLong(roll == 0 ? delayNanos : delayNanos / 8);
    }

    /** The index at which to split a transfer of {@code parts} words or blocks in two, or 0 to leave it whole. */
    long splitPoint(long parts) {
        return parts > 1 && random.nextBoolean() ? random.nextLong(1, parts) : 0;
    }

    /** Occasionally pauses the caller, so that its peers run ahead. */
    void maybeStall() {
        if (random.nextInt(16) == 0) {
            LockSupport.parkNanos(random.nextLong(delayNanos / 2));
        }
    }
}
