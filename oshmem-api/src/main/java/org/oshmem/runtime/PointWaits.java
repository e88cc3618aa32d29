package org.oshmem.runtime;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;
import org.oshmem.Cmp;
import org.oshmem.MemorySpace;
import org.oshmem.spi.Event;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;

/** Waits and tests on this PE's own words, one or many. A mask of null includes all, and values of null mean {@code value}. */
final class PointWaits {
    private static final VarHandle INT = JAVA_INT.varHandle();
    private static final VarHandle SHORT = JAVA_SHORT.varHandle();
    private static final Backoff.Watch SPINNING = () -> "a wait";
    private static final ThreadLocal<PointWatch> WATCH = ThreadLocal.withInitial(PointWatch::new);

    /** How many of the included elements must compare true. */
    enum Quantifier {
        ALL,
        ANY,
        SOME
    }

    private final Health health;
    private final @Nullable Monitors monitors;
    private final Backoff backoff;
    private final Stalemate stalemate;

    /** Draws where a search for any element starts, so that none is passed over for ever. Races do no harm. */
    private long draws;

    PointWaits(Pe pe, Backoff backoff, TeamControl world) {
        this.health = pe.health();
        this.monitors = health.monitors;
        this.backoff = backoff;
        this.stalemate = new Stalemate(health, world, pe.bystanders);
    }

    Stalemate stalemate() {
        return stalemate;
    }

    /** Describes a thread's wait. Reused, so that waiting allocates nothing. */
    private static final class PointWatch implements Backoff.Watch {
        String call = "";

        @Nullable
        SymmetricArray<?> array;

        @Nullable
        Stalemate stalemate;

        long index;
        Cmp cmp = Cmp.EQ;
        long value;

        @Override
        public String describe() {
            return call + "(" + array + ", " + (index < 0 ? cmp : index + ", " + cmp + ", " + value) + ")";
        }

        @Override
        public void inspect(int pe, Backoff.LongWait wait) {
            requireNonNull(stalemate).inspect(this, wait.startNanos);
        }
    }

    /** Returns the value that satisfied the comparison. */
    long waitUntil(String call, SymmetricArray<?> array, long index, Cmp cmp, long value) {
        MemorySegment words = checked(call, array, index, cmp);
        long seen = read(array, words, index);
        if (holds(seen, cmp, value)) {
            return seen;
        }
        long start = monitors == null ? 0 : System.nanoTime();
        for (long state = Waiter.START; !holds(seen, cmp, value); seen = read(array, words, index)) {
            state = idle(state, call, array, index, cmp, value);
        }
        reportWait(start);
        return seen;
    }

    private void reportWait(long start) {
        if (monitors != null) {
            monitors.report("wait", start, Event.NO_PEER, 0, MemorySpace.HOST);
        }
    }

    boolean test(SymmetricArray<?> array, long index, Cmp cmp, long value) {
        backoff.progress();
        return holds(read(array, checked("test", array, index, cmp), index), cmp, value);
    }

    long fetch(SymmetricArray<?> array, long index) {
        backoff.progress();
        return read(array, checked("signalFetch", array, index, Cmp.EQ), index);
    }

    /**
     * Tests or waits on a whole array. For ALL, returns 1 or 0; for ANY, an index or -1; for SOME, how many indices it
     * has stored. With no element included, it never waits.
     *
     * @param values a {@code long[]} or an {@code int[]}
     */
    long many(
            String call,
            Quantifier how,
            boolean waits,
            SymmetricArray<?> array,
            long @Nullable [] indices,
            boolean @Nullable [] excluded,
            Cmp cmp,
            long value,
            @Nullable Object values) {
        health.check(call);
        array.checkUsable(call, "the array", health);
        requireNonNull(cmp, "cmp");
        checkLength(call, "the mask", excluded == null ? array.length : excluded.length, array);
        checkLength(call, "indices", indices == null ? array.length : indices.length, array);
        checkLength(
                call,
                "values",
                values instanceof long[] longs
                        ? longs.length
                        : values instanceof int[] ints ? ints.length : array.length,
                array);
        MemorySegment words = array.elements;
        if (words == null) {
            throw Errors.notOnHost(call, health);
        }
        backoff.progress();
        long n = array.length;
        long index = how == Quantifier.ANY && n > 0 ? (Hash.of(0, ++draws) >>> 1) % n : 0;
        long found = 0;
        long start = monitors == null ? 0 : System.nanoTime();
        for (long state = Waiter.START; ; state = idle(state, call, array, -1, cmp, value)) {
            boolean anyIncluded = false;
            for (long step = 0; step < n; step++, index = index + 1 == n ? 0 : index + 1) {
                if (excluded != null && excluded[(int) index]) {
                    continue;
                }
                anyIncluded = true;
                long against = values instanceof long[] longs
                        ? longs[(int) index]
                        : values instanceof int[] ints ? ints[(int) index] : value;
                if (holds(read(array, words, index), cmp, against)) {
                    if (how == Quantifier.ANY) {
                        if (state != Waiter.START) {
                            reportWait(start);
                        }
                        return index;
                    } else if (indices != null) {
                        indices[(int) found++] = index;
                    }
                } else if (how == Quantifier.ALL) {
                    if (!waits) {
                        return 0;
                    }
                    waitUntil(call, array, index, cmp, against);
                }
            }
            if (how == Quantifier.ALL) {
                return 1;
            } else if (found > 0 || !waits || !anyIncluded) {
                if (state != Waiter.START) {
                    reportWait(start);
                }
                return how == Quantifier.ANY ? -1 : found;
            }
        }
    }

    private void checkLength(String call, String role, long length, SymmetricArray<?> array) {
        if (length < array.length) {
            throw new IllegalArgumentException(
                    Errors.at(call, health) + role + " has length " + length + ", but the array has " + array.length);
        }
    }

    private long idle(long state, String call, SymmetricArray<?> array, long index, Cmp cmp, long value) {
        if (backoff.isSpinning(state)) {
            return backoff.idle(state, Waiter.ANY_PE, SPINNING);
        }
        array.checkUsable(call, "the array", health);
        PointWatch watch = WATCH.get();
        watch.call = call;
        watch.array = array;
        watch.stalemate = stalemate;
        watch.index = index;
        watch.cmp = cmp;
        watch.value = value;
        try {
            return backoff.idle(state, Waiter.ANY_PE, watch);
        } finally {
            watch.array = null; // or the thread would keep the whole job reachable
            watch.stalemate = null;
        }
    }

    private MemorySegment checked(String call, SymmetricArray<?> array, long index, Cmp cmp) {
        health.check(call);
        requireNonNull(cmp, "cmp");
        return array.hostWords(call, health, index);
    }

    /** Acquire pairs with the writer's fence, quiet or atomic: what it put before that is visible after this. */
    private static long read(SymmetricArray<?> array, MemorySegment words, long index) {
        if (array.shift == 3) {
            return Segments.getAcquire(words, index << 3);
        }
        MemorySegment memory = Segments.offHeap(words);
        return array.shift == 2
                ? (int) INT.getAcquire(memory, index << 2)
                : (short) SHORT.getAcquire(memory, index << 1);
    }

    static Cmp unsigned(Cmp cmp) {
        return switch (cmp) {
            case GT -> Cmp.GT_UNSIGNED;
            case GE -> Cmp.GE_UNSIGNED;
            case LT -> Cmp.LT_UNSIGNED;
            case LE -> Cmp.LE_UNSIGNED;
            default -> cmp;
        };
    }

    /** Sign extension keeps the unsigned order of two narrower values, so one comparison serves every width. */
    private static boolean holds(long seen, Cmp cmp, long value) {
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
