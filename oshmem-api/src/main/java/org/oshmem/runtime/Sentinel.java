package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.oshmem.mca.Settings;
import org.oshmem.runtime.mca.BaseParams;
import org.oshmem.spi.Bootstrap;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;

/**
 * A PE's watch for stalls, on a thread of its own, since the program may be anywhere. When a wait has lasted long it
 * asks all PEs what they are doing. Higher PEs hold back for a while, and give way to a lower one, so one report is made.
 */
final class Sentinel {
    private static final long MIN_PERIOD_NANOS = 100_000_000;
    private static final long DEADLOCK_NANOS = 2_000_000_000;
    private static final long PATIENCE_NANOS = 1_000_000_000;

    /** A roll call from this long after a wait's start has seen that wait. */
    private static final long SHOWN_NANOS = 500_000_000;

    final OwnWaits waits = new OwnWaits();

    private final Bootstrap bootstrap;
    private final Health health;
    private final long warnNanos;
    private final long timeoutNanos;
    private final boolean endsDeadlocks;
    private final long deadlineMillis = Long.getLong(Jobs.DEADLINE_MILLIS, Long.MAX_VALUE);
    private final long periodNanos;
    private final long holdBackNanos;
    private final Thread thread;

    /** When the latest roll call of each kind was heard. Only the thread uses it, and the next. */
    private final Map<RollCall.Purpose, Long> heardNanos = new EnumMap<>(RollCall.Purpose.class);

    private final Set<RollCall.Purpose> heardFromLower = EnumSet.noneOf(RollCall.Purpose.class);

    /** Held while the roll call's memory is in use. */
    private final Object inUse = new Object();

    private volatile @Nullable RollCall rollCall;
    private volatile boolean stopped;

    Sentinel(Settings base, Bootstrap bootstrap, Health health) {
        this.bootstrap = bootstrap;
        this.health = health;
        this.warnNanos = limit(base.get(BaseParams.STALL_WARN));
        this.timeoutNanos = limit(base.get(BaseParams.TIMEOUT));
        this.endsDeadlocks = base.get(BaseParams.END_DEADLOCKS);
        // Thousands of PEs on a host must not keep it busy by looking.
        this.periodNanos = Math.max(
                MIN_PERIOD_NANOS,
                1_000_000L
                        * Backoff.pesOnThisHost(bootstrap)
                        / Runtime.getRuntime().availableProcessors());
        this.holdBackNanos = 3 * periodNanos * (Integer.SIZE - Integer.numberOfLeadingZeros(bootstrap.rank()));
        this.thread = new LibraryThread("oshmem-sentinel-" + bootstrap.rank(), this::run);
        thread.start();
    }

    private static long limit(int seconds) {
        return seconds == 0 ? Long.MAX_VALUE : TimeUnit.SECONDS.toNanos(seconds);
    }

    /** Until then, and after {@link #detach}, only the bootstrap can say who is missing. */
    void attach(Region region, long offset, Spml spml, Members world) {
        rollCall = new RollCall(region, offset, spml, world, (asker, purpose, teamId) -> {
            heardNanos.put(purpose, System.nanoTime());
            if (asker < bootstrap.rank()) {
                heardFromLower.add(purpose);
            }
            return waits.describe(teamId);
        });
    }

    /** After this it uses no transport. */
    void detach() {
        rollCall = null;
        synchronized (inUse) {
            LockSupport.unpark(thread); // the look that was under way has ended, and the next one finds no roll call
        }
    }

    void stop() {
        stopped = true;
        LockSupport.unpark(thread);
        detach();
    }

    private void run() {
        LockSupport.parkNanos(periodNanos);
        for (; !stopped && health.failure() == null; LockSupport.parkNanos(periodNanos)) {
            try {
                synchronized (inUse) {
                    look(rollCall);
                }
            } catch (RuntimeException e) {
                if (!health.isClosed()) {
                    health.failQuietly(
                            bootstrap.rank(),
                            Failure.thrownBy(bootstrap.rank(), e).reason());
                }
            }
        }
    }

    private void look(@Nullable RollCall peers) {
        if (peers != null) {
            peers.answerQuestions();
        }
        Wait wait = waits.longest();
        long waited = wait == null ? 0 : wait.seenNanos() - wait.startNanos() - holdBackNanos;
        if (System.currentTimeMillis() - holdBackNanos / 1_000_000 >= deadlineMillis) {
            report(
                    peers,
                    RollCall.Purpose.TIMEOUT,
                    "the job ran past its timeout of " + Long.getLong(Jobs.TIMEOUT_SECONDS, 0) + " s",
                    wait);
        } else if (wait != null && waited >= timeoutNanos) {
            report(peers, RollCall.Purpose.TIMEOUT, heading(timeoutNanos) + " (shmem_base_timeout)", wait);
        } else if (wait != null && waited >= warnNanos && isUnseen(wait, RollCall.Purpose.WARNING)) {
            report(peers, RollCall.Purpose.WARNING, heading(warnNanos), wait);
        } else if (wait != null
                && peers != null
                && endsDeadlocks
                && waited >= DEADLOCK_NANOS
                && wait.needsItsProgram()
                && isDueForASearch(wait, waited)) {
            seekDeadlock(peers, wait);
        }
    }

    private String heading(long nanos) {
        return "PE " + bootstrap.rank() + " has waited " + TimeUnit.NANOSECONDS.toSeconds(nanos) + " s";
    }

    private boolean isUnseen(Wait wait, RollCall.Purpose purpose) {
        Long heard = heardNanos.get(purpose);
        return heard == null || heard - wait.startNanos() < SHOWN_NANOS;
    }

    /** Again and again, ever more seldom: a thread that might have helped may have ended since. */
    private boolean isDueForASearch(Wait wait, long waited) {
        return isUnseen(wait, RollCall.Purpose.DEADLOCK)
                || System.nanoTime() - requireNonNull(heardNanos.get(RollCall.Purpose.DEADLOCK))
                        > DEADLOCK_NANOS + holdBackNanos + waited / 2;
    }

    private Map<Integer, Whereabouts> ask(RollCall peers, RollCall.Purpose purpose, @Nullable Wait wait) {
        heardNanos.put(purpose, System.nanoTime());
        Wait.TeamCall team = wait == null ? null : wait.team();
        return peers.ask(
                purpose,
                team == null ? 0 : team.teamId(),
                PATIENCE_NANOS + 3 * periodNanos,
                () -> rollCall != null && health.failure() == null);
    }

    private void report(@Nullable RollCall peers, RollCall.Purpose purpose, String heading, @Nullable Wait wait) {
        if (peers == null) {
            reportGather(purpose, heading);
            return;
        }
        heardFromLower.remove(purpose);
        StallReport report = new StallReport(ask(peers, purpose, wait), bootstrap.size(), wait);
        if (rollCall != null
                && health.failure() == null
                && (purpose == RollCall.Purpose.TIMEOUT || !heardFromLower.contains(purpose))) {
            conclude(purpose, report.culprit(bootstrap.rank()), report.text(heading, true));
        }
    }

    private void reportGather(RollCall.Purpose purpose, String heading) {
        heardNanos.put(purpose, System.nanoTime());
        List<Integer> missing = waits.isGathering() ? bootstrap.missing() : List.of();
        boolean isFirstPresent =
                missing.isEmpty() || IntStream.range(0, bootstrap.rank()).allMatch(missing::contains);
        if (isFirstPresent || (purpose == RollCall.Purpose.TIMEOUT)) {
            conclude(
                    purpose,
                    missing.isEmpty() ? bootstrap.rank() : missing.getFirst(),
                    heading + ":\n  PE " + bootstrap.rank() + ": "
                            + waits.describe(0).doing()
                            + (missing.isEmpty() ? "" : "\nNot arrived: " + StallReport.names(missing) + "."));
        }
    }

    private void conclude(RollCall.Purpose purpose, int culprit, String text) {
        if (purpose == RollCall.Purpose.TIMEOUT) {
            health.failQuietly(culprit, text);
        } else {
            Log.warn(text);
        }
    }

    private void seekDeadlock(RollCall peers, Wait wait) {
        Map<Integer, Whereabouts> first = ask(peers, RollCall.Purpose.DEADLOCK, wait);
        if (new StallReport(first, bootstrap.size(), wait).deadlock(first).isEmpty()) {
            return;
        }
        // Long enough for every wait to have looked again, and for what was on its way to have come.
        for (long polls = 0; polls < PATIENCE_NANOS / MIN_PERIOD_NANOS && rollCall != null; polls++) {
            LockSupport.parkNanos(MIN_PERIOD_NANOS);
            peers.answerQuestions();
        }
        StallReport second = new StallReport(ask(peers, RollCall.Purpose.DEADLOCK, wait), bootstrap.size(), wait);
        List<Integer> cycle = second.deadlock(first);
        if (!cycle.isEmpty()) {
            String who = StallReport.names(cycle) + (cycle.size() == 1 ? " waits for itself" : " wait for each other");
            health.failQuietly(cycle.getFirst(), second.text("deadlock: " + who, false));
        }
    }
}
