package org.oshmem.chaos;

import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

/** One context's seeded choices. Most operations go at once and a few take long, so that many overtake those few. */
final class Dice {
    private final Random random;
    private final long delayNanos;

    Dice(Network network, int context) {
        long mixed = new SplittableRandom(((long) network.seed() << 32) + ((long) network.myPe() << 12) + context)
                .nextLong();
        this.random = new Random(mixed);
        this.delayNanos = network.delayNanos();
    }

    /** Half of all data are late. */
    long dataDelay() {
        return delay(random.nextInt(4));
    }

    /** Flags are late less often than data, since a flag that overtakes its data is the usual fault. */
    long flagDelay() {
        return delay(random.nextInt(12));
    }

    private long delay(int throwOfDie) {
        return throwOfDie > 1 ? 0 : random.nextLong(throwOfDie == 0 ? delayNanos : delayNanos / 8);
    }

    /** Where to cut so many parts in two; 0 not to. */
    long cut(long parts) {
        return parts > 1 && random.nextBoolean() ? random.nextLong(1, parts) : 0;
    }

    /** Now and then holds the caller up, so that its peers run ahead. */
    void stall() {
        if (random.nextInt(16) == 0) {
            LockSupport.parkNanos(random.nextLong(delayNanos / 2));
        }
    }
}
