package org.oshmem.runtime.waiting;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.util.Hash;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;

/**
 * Lets the long waits of a job on one host sleep until they are woken. A put is a plain store, so its writer cannot wake
 * anybody. Instead each sleeper says in its PE's <em>berth</em> which memory it is watching, and one of them, the
 * lookout, polls all of that and wakes those whose memory has changed. A lookout that leaves wakes a successor.
 *
 * <p>A sleep also ends after a time. So whatever goes wrong here, such as a lookout that is stopped, only delays a wait.
 */
public final class Lookout {
    /** The regions that every PE holds and maps. */
    public interface SharedRegions {
        /** The one whose part on that PE holds the address, if there is one. */
        @Nullable
        Region holding(long address, int pe);

        /** By PE. Null if the region is gone. */
        @Nullable
        MemorySegment @Nullable [] parts(long key);
    }

    /** With fewer PEs, one polling for all would save little. */
    public static final int MIN_PES = 8;

    // A berth.
    private static final long IS_ASLEEP = 0;
    private static final long KEY = 8;
    private static final long OWNER = 16;
    private static final long OFFSET = 24;
    private static final long WORDS = 32;
    private static final long DIGEST = 40;

    /** While the PE's watchdog dozes, the value of the activity word that it saw last; otherwise 0. */
    private static final long DOZES_AT = 48;

    private static final long DOORBELL = Segments.FLAG_SPACING;

    // These count only on PE 0.
    private static final long HAS_LOOKOUT = DOORBELL + Doorbell.BYTES;
    private static final long SLEEPERS = HAS_LOOKOUT + Long.BYTES;
    private static final long ACTIVITY = HAS_LOOKOUT + Segments.FLAG_SPACING;

    /** What it needs of each PE's memory. */
    public static final long BYTES = ACTIVITY + Segments.FLAG_SPACING;

    private static final long MAX_WATCHED_WORDS = 256;
    private static final long MIN_SLEEP_NANOS = 1_000_000_000;
    private static final long MAX_SLEEP_NANOS = 10_000_000_000L;
    private static final long MIN_ROUND_NANOS = 1_000_000;
    private static final long ROUND_NANOS_PER_PE = 8_000;

    /** After activity a wait polls for so long. PEs that are busy thus seldom find the word armed. */
    private static final long AWAKE_NANOS = 50_000_000;

    public final Doorbell doorbell;
    public final Activity activity;

    private final Health health;
    private final SharedRegions regions;
    private final long homeKey;
    private final long base;
    private final @Nullable MemorySegment[] homes;
    private final long roundNanos;
    private final long maxSleepNanos;
    private volatile boolean isDozing;
    private volatile long rousedNanos = System.nanoTime() - AWAKE_NANOS;

    /**
     * Uses {@link #BYTES} of a region that {@code regions} has, from {@code offset} on.
     *
     * @param fellows one array for all PEs if they are threads, with a place for each; otherwise null
     */
    public Lookout(
            Health health,
            SharedRegions regions,
            Region home,
            long offset,
            Activity activity,
            @Nullable AtomicReferenceArray<Doorbell> fellows) {
        this(health, regions, home, offset, activity, fellows, MAX_SLEEP_NANOS);
    }

    Lookout(
            Health health,
            SharedRegions regions,
            Region home,
            long offset,
            Activity activity,
            @Nullable AtomicReferenceArray<Doorbell> fellows,
            long maxSleepNanos) {
        this.maxSleepNanos = maxSleepNanos;
        this.health = health;
        this.regions = regions;
        this.homeKey = home.key();
        this.base = offset;
        this.homes = requireNonNull(regions.parts(homeKey));
        this.roundNanos = Math.max(MIN_ROUND_NANOS, homes.length * ROUND_NANOS_PER_PE);
        this.doorbell = new Doorbell(homes, base + DOORBELL, health.myPe(), fellows);
        this.activity = activity;
        activity.keepIn(home(0).asSlice(base + ACTIVITY, Long.BYTES));
        health.onFailure(() -> {
            rouse();
            doorbell.wakeWatchdogOf(health.myPe());
        });
    }

    private MemorySegment home(int pe) {
        return requireNonNull(homes[pe]);
    }

    private long read(int pe, long field) {
        return Segments.getAcquire(home(pe), base + field); // pairs with the atomics in update()
    }

    private void write(long field, long value) {
        home(health.myPe()).set(JAVA_LONG, base + field, value);
    }

    /** It is a full fence, so a PE that falls asleep and a lookout that leaves cannot both miss the other. */
    private long update(AtomicOp op, int pe, long field, long operand) {
        return Segments.atomic(op, home(pe), base + field, Long.BYTES, operand, 0);
    }

    /** Makes this PE's waits poll for a while. */
    void rouse() {
        rousedNanos = System.nanoTime();
        doorbell.wakeSleeperOf(health.myPe());
    }

    /**
     * For the watchdog, which may then pause for long: it is woken when the {@link Activity} word no longer has that
     * value, or one of this PE's waits becomes long. 0 takes the request back.
     */
    public void dozeAt(long armed) {
        if (armed != 0 || isDozing) {
            long _ = update(AtomicOp.SWAP, health.myPe(), DOZES_AT, armed);
            isDozing = armed != 0;
        }
    }

    void endDoze() {
        if (isDozing) {
            doorbell.wakeWatchdogOf(health.myPe());
        }
    }

    private boolean isRoused(long nowNanos) {
        return nowNanos - rousedNanos < AWAKE_NANOS;
    }

    /** For a wait whose condition has just been found false. Returns false if it has not slept, and should nap. */
    boolean sleep(Watch watch, WaitRecord record, long nowNanos) {
        if (!doorbell.works() || isRoused(nowNanos)) {
            return false;
        }
        if (watch.recordId != record.id) {
            aim(watch, record, nowNanos);
        }
        if (watch.words == 0 || nowNanos - watch.notBeforeNanos < 0) {
            return false;
        }
        if (watch.isOnActivity && !watch.isSet) {
            long _ = activity.arm();
        }
        long digest = digest(watch.regionKey, watch.owner, watch.offset, watch.words);
        if (!watch.isSet) {
            // The memory may have changed since the check, so only the next check makes it safe to sleep.
            watch.digest = digest;
            watch.isSet = !watch.isOnActivity || digest == digestOfArmed();
            return false;
        }
        if (digest != watch.digest) {
            watch.isSet = false;
            watch.notBeforeNanos = nowNanos + (watch.isOnActivity ? AWAKE_NANOS : 0);
            return false;
        }
        if (!doorbell.beginSleep()) {
            return false;
        }
        try {
            record.setAsleep(true);
            // An algorithm may wait for something that is not noted as activity, and then oversleeps by an eighth.
            long waited = record.waitedNanos();
            long nanos = watch.isOnActivity ? waited / 8 : Math.max(waited, MIN_SLEEP_NANOS);
            lieDown(watch, nowNanos + Math.min(nanos, maxSleepNanos));
        } finally {
            record.setAsleep(false);
            doorbell.endSleep();
        }
        return true;
    }

    private long digestOfArmed() {
        return Hash.of(0, activity.arm());
    }

    private void aim(Watch watch, WaitRecord record, long nowNanos) {
        watch.recordId = record.id;
        watch.isSet = false;
        watch.notBeforeNanos = nowNanos;
        watch.isOnActivity = false;
        if (aimAtWords(watch, health.myPe())
                || (record.awaited != Waiter.ANY_PE && aimAtWords(watch, record.awaited))) {
            return;
        }
        watch.isOnActivity = true;
        watch.regionKey = homeKey;
        watch.owner = 0;
        watch.offset = base + ACTIVITY;
        watch.words = watch.bytes != 0 && record.kind == WaitKind.WORD ? 0 : 1; // a put is not noted as activity
    }

    private boolean aimAtWords(Watch watch, int owner) {
        long first = watch.address & -Long.BYTES;
        long words = Math.ceilDiv(watch.address + watch.bytes - first, Long.BYTES);
        Region region = watch.bytes == 0 || words > MAX_WATCHED_WORDS ? null : regions.holding(first, owner);
        var parts = region == null ? null : regions.parts(region.key());
        if (region == null || parts == null) {
            return false;
        }
        watch.regionKey = region.key();
        watch.owner = owner;
        watch.offset = first - requireNonNull(parts[owner]).address();
        watch.words = words;
        return true;
    }

    /** Memory that cannot be read counts as changed. It may have been freed, or its berth may be half written. */
    private long digest(long key, long owner, long offset, long words) {
        var parts = regions.parts(key);
        if (parts == null) {
            return System.nanoTime();
        }
        try {
            MemorySegment part = requireNonNull(parts[(int) owner]);
            long digest = 0;
            for (long word = 0; word < words; word++) {
                // Acquire keeps the wait's next check of its condition behind this read.
                digest = Hash.of(digest, Segments.getAcquire(part, offset + word * Long.BYTES));
            }
            return digest;
        } catch (IllegalStateException | IndexOutOfBoundsException _) {
            return System.nanoTime();
        }
    }

    private void lieDown(Watch watch, long deadlineNanos) {
        int me = health.myPe();
        write(KEY, watch.regionKey);
        write(OWNER, watch.owner);
        write(OFFSET, watch.offset);
        write(WORDS, watch.words);
        write(DIGEST, watch.digest);
        long _ = update(AtomicOp.ADD, 0, SLEEPERS, 1);
        long _ = update(AtomicOp.SWAP, me, IS_ASLEEP, 1);
        boolean isLookout = false;
        try {
            for (long now = System.nanoTime(); maySleep(now, deadlineNanos); now = System.nanoTime()) {
                isLookout = isLookout || (read(0, HAS_LOOKOUT) == 0 && update(AtomicOp.SWAP, 0, HAS_LOOKOUT, 1) == 0);
                LockSupport.parkNanos(isLookout ? roundNanos : deadlineNanos - now);
                if (isLookout) {
                    makeRound();
                }
            }
        } finally {
            boolean _ = markAwake(me);
            if (isLookout) {
                long _ = update(AtomicOp.SWAP, 0, HAS_LOOKOUT, 0);
            }
            findLookout();
        }
    }

    private boolean maySleep(long nowNanos, long deadlineNanos) {
        return read(health.myPe(), IS_ASLEEP) != 0
                && nowNanos - deadlineNanos < 0
                && !isRoused(nowNanos)
                && health.failure() == null
                && !Thread.currentThread().isInterrupted();
    }

    private boolean markAwake(int pe) {
        boolean wasAsleep = update(AtomicOp.SWAP, pe, IS_ASLEEP, 0) != 0;
        if (wasAsleep) {
            long _ = update(AtomicOp.ADD, 0, SLEEPERS, -1);
        }
        return wasAsleep;
    }

    private void makeRound() {
        long latest = read(0, ACTIVITY);
        for (int pe = 0; pe < homes.length; pe++) {
            long dozesAt = read(pe, DOZES_AT);
            if (dozesAt != 0 && dozesAt < latest && update(AtomicOp.SWAP, pe, DOZES_AT, 0) != 0) {
                doorbell.wakeWatchdogOf(pe);
            }
            if (read(pe, IS_ASLEEP) != 0
                    && digest(read(pe, KEY), read(pe, OWNER), read(pe, OFFSET), read(pe, WORDS)) != read(pe, DIGEST)
                    && markAwake(pe)) {
                doorbell.wakeSleeperOf(pe);
            }
        }
    }

    /** Every thread that gets up does this, since it may have been asked to take over. */
    private void findLookout() {
        for (int step = 1; step < homes.length && read(0, HAS_LOOKOUT) == 0 && read(0, SLEEPERS) != 0; step++) {
            int pe = (health.myPe() + step) % homes.length;
            if (read(pe, IS_ASLEEP) != 0) {
                doorbell.wakeSleeperOf(pe);
                return;
            }
        }
    }

    /** Before the region goes. */
    public void close() {
        activity.keepIn(null);
        rouse();
        doorbell.close();
    }
}
