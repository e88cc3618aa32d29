package org.oshmem.runtime.access;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;
import org.oshmem.Cmp;
import org.oshmem.MemorySpace;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.memory.SymmetricArray;
import org.oshmem.runtime.monitor.Monitors;
import org.oshmem.runtime.util.Hash;
import org.oshmem.runtime.waiting.Backoff;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.runtime.waiting.WaitSubject;
import org.oshmem.spi.Event;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;
import org.oshmem.spi.Words;

/** Waits and tests on elements of this PE's own arrays, one or many. */
public final class ElementWaits {
    private static final VarHandle INT = JAVA_INT.varHandle();
    private static final VarHandle SHORT = JAVA_SHORT.varHandle();
    private static final WaitSubject SPINNING = () -> "a wait";
    private static final ThreadLocal<Condition> CONDITION = ThreadLocal.withInitial(Condition::new);

    /** How many of the included elements must compare true. */
    public enum Quantifier {
        ALL,
        ANY,
        SOME
    }

    private final Health health;
    private final @Nullable Monitors monitors;
    private final Backoff backoff;

    /**
     * Counts the searches for any element. Its hash is the index at which a search starts, so that no element is passed
     * over for ever. Races on it do no harm.
     */
    private long searches;

    public ElementWaits(Health health, Backoff backoff, @Nullable Monitors monitors) {
        this.health = health;
        this.backoff = backoff;
        this.monitors = monitors;
    }

    /** Describes a thread's wait, for stall reports. Each thread reuses one, so that waiting allocates nothing. */
    private static final class Condition implements WaitSubject {
        String call = "";

        @Nullable
        SymmetricArray<?> array;

        long index;
        Cmp cmp = Cmp.EQ;
        long value;

        @Override
        public String describe() {
            return call + "(" + array + ", " + (index < 0 ? cmp : index + ", " + cmp + ", " + value) + ")";
        }

        @Override
        public WaitKind kind() {
            return WaitKind.WORD;
        }
    }

    /** Returns the value that satisfied the comparison. */
    @OutOfLine
    public long waitUntil(String call, SymmetricArray<?> array, long index, Cmp cmp, long value) {
        MemorySegment words = checked(call, array, index, cmp);
        long seen = read(array, words, index);
        if (holds(seen, cmp, value)) {
            return seen;
        }
        long start = monitors == null ? 0 : System.nanoTime();
        // The first change usually ends the wait, so it is awaited in the loop that other waits share.
        Words shared = array.wordsFor(index);
        if (shared != null
                && backoff.await(shared, array.firstWord + (int) index, seen, false, Waiter.ANY_PE, SPINNING, true)) {
            seen = read(array, words, index);
        }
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

    public boolean test(SymmetricArray<?> array, long index, Cmp cmp, long value) {
        backoff.progress();
        return holds(read(array, checked("test", array, index, cmp), index), cmp, value);
    }

    public long fetch(SymmetricArray<?> array, long index) {
        backoff.progress();
        return read(array, checked("signalFetch", array, index, Cmp.EQ), index);
    }

    /**
     * Tests or waits on a whole array. For ALL, returns 1 or 0; for ANY, an index or -1; for SOME, how many indices it
     * has stored. With no element included, it never waits.
     *
     * @param excluded which elements to leave out; null for none
     * @param values a {@code long[]} or an {@code int[]} with a value for each element; null to use {@code value} for all
     */
    @OutOfLine
    public long many(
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
        if (!array.isOnHost) {
            throw Errors.notOnHost(call, health);
        }
        backoff.progress();
        long n = array.length;
        long index = how == Quantifier.ANY && n > 0 ? (Hash.of(0, ++searches) >>> 1) % n : 0;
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

    @OutOfLine
    private long idle(long state, String call, SymmetricArray<?> array, long index, Cmp cmp, long value) {
        if (backoff.isSpinning(state)) {
            return backoff.idle(state, Waiter.ANY_PE, SPINNING);
        }
        array.checkUsable(call, "the array", health);
        Condition condition = CONDITION.get();
        condition.call = call;
        condition.array = array;
        condition.index = index;
        condition.cmp = cmp;
        condition.value = value;
        backoff.watch(
                state,
                array.elements,
                Math.max(0, index) << array.shift,
                (index < 0 ? array.length : 1) << array.shift);
        try {
            return backoff.idle(state, Waiter.ANY_PE, condition);
        } finally {
            // Otherwise the thread-local would keep the whole job reachable.
            condition.array = null;
        }
    }

    private MemorySegment checked(String call, SymmetricArray<?> array, long index, Cmp cmp) {
        health.check(call);
        requireNonNull(cmp, "cmp");
        return array.hostWords(call, health, index);
    }

    /**
     * Reads an element. The acquire pairs with the writer's fence, quiet or atomic, so whatever the writer put before
     * that is visible once this returns the new value.
     */
    @OutOfLine
    private static long read(SymmetricArray<?> array, MemorySegment words, long index) {
        if (array.shift == 3) {
            return Segments.getAcquire(words, index << 3);
        }
        MemorySegment memory = Segments.offHeap(words);
        return array.shift == 2
                ? (int) INT.getAcquire(memory, index << 2)
                : (short) SHORT.getAcquire(memory, index << 1);
    }

    public static Cmp unsigned(Cmp cmp) {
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
