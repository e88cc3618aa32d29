package org.oshmem.runtime;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;
import org.oshmem.Cmp;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;

/** Waits and tests on this PE's own words. */
final class PointWaits {
    private static final VarHandle INT = JAVA_INT.varHandle();

    private final Health health;
    private final Channels channels;
    private final Backoff backoff;
    private final Stalemate stalemate;
    private final ThreadLocal<PointWatch> watches = ThreadLocal.withInitial(PointWatch::new);

    PointWaits(Pe pe, Backoff backoff, TeamControl world, boolean pesAreThreads) {
        this.health = pe.health();
        this.channels = pe.channels;
        this.backoff = backoff;
        this.stalemate = new Stalemate(health, world, pesAreThreads);
    }

    /** Describes a thread's wait. Reused, so that waiting allocates nothing. */
    private final class PointWatch implements Backoff.Watch {
        String call = "";

        @Nullable
        SymmetricArray<?> array;

        long index;
        Cmp cmp = Cmp.EQ;
        long value;

        @Override
        public String describe() {
            return call + "(" + array + ", " + index + ", " + cmp + ", " + value + ")";
        }

        @Override
        public void inspect(int pe, Backoff.LongWait wait) {
            stalemate.inspect(this, wait.startNanos);
        }
    }

    private static final Backoff.Watch SPINNING = () -> "a wait";

    /** Returns the value that satisfied the comparison. */
    long waitUntil(SymmetricArray<?> array, long index, Cmp cmp, long value) {
        MemorySegment words = checked("waitUntil", array, index, cmp);
        long seen = read(array, words, index);
        for (long state = Waiter.START; !holds(seen, cmp, value); seen = read(array, words, index)) {
            state = idle(state, "waitUntil", array, index, cmp, value);
        }
        return seen;
    }

    boolean test(SymmetricArray<?> array, long index, Cmp cmp, long value) {
        if (holds(read(array, checked("test", array, index, cmp), index), cmp, value)) {
            return true;
        }
        progress();
        return false;
    }

    void progress() {
        if (!channels.isDirect()) {
            channels.progress();
        }
    }

    long idle(long state, String call, SymmetricArray<?> array, long index, Cmp cmp, long value) {
        if (backoff.isSpinning(state)) {
            return backoff.idle(state, Waiter.ANY_PE, SPINNING);
        }
        array.checkUsable(call, "the array", health);
        PointWatch watch = watches.get();
        watch.call = call;
        watch.array = array;
        watch.index = index;
        watch.cmp = cmp;
        watch.value = value;
        try {
            return backoff.idle(state, Waiter.ANY_PE, watch);
        } finally {
            watch.array = null; // or the thread would keep the whole job reachable
        }
    }

    private MemorySegment checked(String call, SymmetricArray<?> array, long index, Cmp cmp) {
        health.check(call);
        array.checkElement(call, health, index);
        requireNonNull(cmp, "cmp");
        MemorySegment words = array.elements;
        if (words == null) {
            throw Errors.notOnHost(call, health);
        }
        return words;
    }

    /** Acquire pairs with the writer's fence, quiet or atomic: what it put before that is visible after this. */
    static long read(SymmetricArray<?> array, MemorySegment words, long index) {
        return array.shift == 3
                ? Segments.getAcquire(words, index << 3)
                : (int) INT.getAcquire(Segments.offHeap(words), index << 2);
    }

    /** Sign extension keeps the unsigned order of two ints, so one comparison serves both widths. */
    static boolean holds(long seen, Cmp cmp, long value) {
        if (cmp == Cmp.EQ) {
            return seen == value;
        }
        return switch (cmp) {
            case EQ -> seen == value;
            case NE -> seen != value;
            case GT -> seen > value;
            case GE -> seen >= value;
            case LT -> seen < value;
            case LE -> seen <= value;
            case GT_UNSIGNED -> Long.compareUnsigned(seen, value) > 0;
            case GE_UNSIGNED -> Long.compareUnsigned(seen, value) >= 0;
            case LT_UNSIGNED -> Long.compareUnsigned(seen, value) < 0;
            case LE_UNSIGNED -> Long.compareUnsigned(seen, value) <= 0;
        };
    }
}
