package org.oshmem.trace;

import org.oshmem.spi.Event;

/**
 * Picks the calls whose sites are looked up, since walking the stack takes many times as long as a small call. A call's
 * chance is at most the time since the previous call ended, divided by {@link #PERIOD_NANOS}. So a PE walks once a
 * period at most, on average, and a call that takes a whole period is certain to be picked unless another ended
 * meanwhile. The chance is written with the call, so a reader can weigh it (Horvitz and Thompson). Not thread-safe.
 */
final class SiteSampler {
    private static final long PERIOD_NANOS = 1_000_000;

    /** The first calls are all picked, so that a short program is described exactly. */
    private static final int FIRST_CALLS = 256;

    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private long calls;
    private long lastEnd;

    SiteSampler(long originNanos) {
        lastEnd = originNanos;
    }

    /** Returns 0 if the call is not picked; otherwise n, where its chance was one in n. */
    long pick(Event event) {
        long elapsed = Math.max(1, event.endNanos() - lastEnd); // threads may report out of order
        lastEnd += elapsed;
        if (++calls <= FIRST_CALLS || elapsed >= PERIOD_NANOS) {
            return 1;
        }
        // The members of a collective draw the same number, so they mostly walk after the same calls. Otherwise each
        // would wait for the others' walks too, and the cost would grow with the team.
        long seed = event.collective() == null ? ~calls : event.teamId() * GOLDEN_RATIO + event.number();
        long oneIn = Math.ceilDiv(PERIOD_NANOS, elapsed);
        return (scramble(seed) >>> Integer.SIZE) * oneIn < 1L << Integer.SIZE ? oneIn : 0;
    }

    /** Makes consecutive numbers look random, so that the picks do not fall into step with a program's loop. */
    private static long scramble(long seed) {
        long mixed = seed * GOLDEN_RATIO;
        mixed = (mixed ^ (mixed >>> Integer.SIZE)) * GOLDEN_RATIO;
        return (mixed ^ (mixed >>> Integer.SIZE)) * GOLDEN_RATIO;
    }
}
