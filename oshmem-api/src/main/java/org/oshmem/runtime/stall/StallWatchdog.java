package org.oshmem.runtime.stall;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.transport.Router;
import org.oshmem.runtime.util.JavaHeap;
import org.oshmem.runtime.util.LibraryThread;
import org.oshmem.runtime.util.Members;
import org.oshmem.runtime.waiting.Lookout;
import org.oshmem.runtime.waiting.WaitRecord;
import org.oshmem.runtime.waiting.WaitRegistry;
import org.oshmem.spi.Bootstrap;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;

/**
 * A PE's stall detector. It has a thread of its own, because the program may be anywhere. It answers the other PEs'
 * questions, checks this PE's long waits, and enforces the timeouts. All of that happens in {@link #step}, which never
 * waits for another PE.
 */
public final class StallWatchdog {
    /** The longest pause while this PE's waits are asleep, and no PE does anything. */
    private static final long MAX_DOZE_NANOS = 10_000_000_000L;

    private final Bootstrap bootstrap;
    private final Health health;
    private final WaitRegistry waits;
    private final CallHistories histories;
    private final StallLimits limits;
    private final LongSupplier clock;
    private final Consumer<String> warnings;
    private final Respondent respondent;
    private final long startNanos;
    private final long holdBackNanos;

    /** The parts that need the world's memory. */
    private record Peers(RollCall rollCall, PeerCheck peerCheck, DeadlockSearch search) {}

    private @Nullable Peers peers;
    private boolean checksPeers = true;
    private boolean hasJustSurveyed;
    private boolean hasWarnedOfFault;

    /** The value of the job's {@link org.oshmem.runtime.waiting.Activity}, and when it was first seen. */
    private long activity;

    private long activityNanos;

    /** The latest wait that has been due for a warning. */
    private @Nullable WaitRecord warnedOf;

    private volatile @Nullable Thread thread;

    /**
     * On the thread that starts the PE.
     *
     * @param programThreads lists the threads that may make calls on this PE
     * @param clock as {@link System#nanoTime}, by which waits are timed
     */
    public StallWatchdog(
            Bootstrap bootstrap,
            Health health,
            WaitRegistry waits,
            CallHistories histories,
            Supplier<List<Thread>> programThreads,
            StallLimits limits,
            LongSupplier clock,
            Consumer<String> warnings) {
        this.bootstrap = bootstrap;
        this.health = health;
        this.waits = waits;
        this.histories = histories;
        this.limits = limits;
        this.clock = clock;
        this.warnings = warnings;
        this.respondent = new Respondent(waits, histories, programThreads, clock);
        this.startNanos = clock.getAsLong();
        this.holdBackNanos = limits.holdBackNanos(bootstrap.rank());
    }

    /** The memory that {@link #attach} needs. */
    public static long bytes(int nPes) {
        return RollCall.bytes(nPes);
    }

    public void start() {
        Thread started = new LibraryThread("oshmem-watchdog-" + bootstrap.rank(), this::run);
        thread = started;
        started.start();
    }

    /** Lets it ask the other PEs. Until then, and after {@link #detach}, only the bootstrap can say who is missing. */
    public synchronized void attach(Region region, long offset, Spml spml, Members world) {
        Spml mail = spml instanceof Router router ? router.unnoted() : spml;
        RollCall rollCall = new RollCall(region, offset, mail, world, limits.periodNanos(), this::receive, this::wake);
        peers = new Peers(
                rollCall,
                new PeerCheck(rollCall, histories, limits, health),
                new DeadlockSearch(rollCall, limits, health, world.size(), warnings));
    }

    private void wake(int pe) {
        Lookout lookout = waits.lookout();
        if (lookout != null) {
            lookout.doorbell.install();
            lookout.doorbell.wakeWatchdogOf(pe);
        }
    }

    /** The program has closed this PE, and its non-blocking calls have finished. Only its GPU may still send data. */
    public void markHostLeaving() {
        respondent.ofHost.begin();
    }

    /** After {@link #markHostLeaving}: its streams have finished too. */
    public void markLeaving() {
        respondent.ofAll.begin();
    }

    /** After the job's last barrier, when peers may soon be gone: from now on it takes part only in reports. */
    public synchronized void stopChecks() {
        checksPeers = false;
        if (peers != null && !isReport(peers.rollCall().asking())) {
            peers.rollCall().dropQuestion();
        }
    }

    /** After this it uses no transport. */
    public synchronized void detach() {
        peers = null;
    }

    public void stop() {
        Thread running = thread;
        thread = null;
        LockSupport.unpark(running);
        detach();
    }

    private static boolean isReport(Question.@Nullable Purpose purpose) {
        return purpose == Question.Purpose.WARNING || purpose == Question.Purpose.TIMEOUT;
    }

    private Supplier<@Nullable Answer> receive(Question question) {
        Supplier<@Nullable Answer> answer = respondent.receive(question);
        return () -> checksPeers || isReport(question.purpose()) ? answer.get() : null;
    }

    private void run() {
        JavaHeap.keepReserve(); // on this thread, so that the start of the job does not wait for it
        LockSupport.parkNanos(limits.periodNanos());
        while (thread != null) {
            long pauseNanos = limits.periodNanos();
            try {
                if (health.finishFailing()) {
                    return;
                }
                if (health.failure() == null) {
                    pauseNanos = step();
                }
            } catch (VirtualMachineError | LinkageError _) {
                // The program has filled the heap, and may recover. Whatever was lost here is asked again.
            } catch (RuntimeException | Error e) {
                health.failQuietlyBecauseOf(e);
            }
            pause(pauseNanos);
        }
    }

    private void pause(long nanos) {
        Lookout lookout = waits.lookout();
        try {
            if (lookout != null) {
                lookout.doorbell.await(nanos);
                return;
            }
        } catch (VirtualMachineError | LinkageError _) {
            // The first native call needs some Java heap.
        }
        LockSupport.parkNanos(nanos);
    }

    /** For how long no PE has got on with a collective or a message, as far as that is known. */
    private long quietNanos(List<WaitRecord> current, long now) {
        Lookout lookout = waits.lookout();
        if (lookout == null || current.isEmpty()) {
            return 0;
        }
        lookout.doorbell.install();
        long latest = lookout.activity.arm();
        if (latest != activity) {
            activity = latest;
            activityNanos = now;
        }
        for (int i = 0; i < current.size(); i++) {
            if (current.get(i).hasSlept()) {
                return now - activityNanos;
            }
        }
        return 0; // it may be a job in which not all that PEs do is noted
    }

    /** It may pause for longer while all is quiet, since a question, a failure or any activity wakes it. */
    private long idlePauseNanos(@Nullable WaitRecord longest, long dozeNanos, long now) {
        long waited = longest == null ? 0 : Math.max(0, longest.waitedNanos() - holdBackNanos);
        long pause = Math.min(dozeNanos, MAX_DOZE_NANOS);
        pause = Math.min(pause, limits.jobNanos() - Math.max(0, now - startNanos - holdBackNanos));
        pause = Math.min(pause, limits.timeoutNanos() - waited);
        pause = Math.min(pause, waited < limits.warnNanos() ? limits.warnNanos() - waited : pause);
        Lookout lookout = waits.lookout();
        if (lookout == null || pause <= limits.periodNanos()) {
            return limits.periodNanos();
        }
        lookout.dozeAt(activity);
        return pause;
    }

    /** Does what is due, and returns how long to pause before the next step. */
    synchronized long step() {
        long now = clock.getAsLong();
        Lookout lookout = waits.lookout();
        if (lookout != null && peers != null) {
            lookout.dozeAt(0);
        }
        List<WaitRecord> current = waits.current(now);
        WaitRecord longest = longestOnHost(current);
        boolean isPastJobTimeout = now - startNanos - holdBackNanos >= limits.jobNanos();
        boolean isOverdue = isPastJobTimeout || hasLasted(longest, limits.timeoutNanos());
        boolean hasWork =
                !current.isEmpty() || (peers != null && peers.rollCall().hasWork());
        if (!isOverdue && !(hasWork && JavaHeap.hasRoom())) {
            return limits.periodNanos();
        }
        String timeout = isOverdue ? timeoutHeading(isPastJobTimeout) : null;
        long dozeNanos = 0;
        try {
            if (peers == null) {
                watchAlone(longest, timeout);
            } else {
                long quiet = quietNanos(current, now);
                dozeNanos = peers.search().settle(now, quiet) ? quiet / 2 : 0;
                watchWithPeers(peers, current, longest, timeout, now, quiet);
            }
        } catch (LinkageError e) {
            // A class whose initialiser once ran out of memory stays unusable. A timeout must hold even then.
            if (timeout != null) {
                health.failQuietly(bootstrap.rank(), timeout + "; no report could be made: " + e);
            } else if (!hasWarnedOfFault) {
                hasWarnedOfFault = true;
                warnings.accept(
                        "PE " + bootstrap.rank() + " may miss stalls, because of " + e + ". Timeouts still hold.");
            }
        } catch (RuntimeException e) {
            health.failQuietlyBecauseOf(e);
        }
        return peers != null && peers.rollCall().isBusy()
                ? limits.periodNanos() / 10
                : idlePauseNanos(longest, dozeNanos, now);
    }

    /** Limits are for the program's calls, and work in the background holds up none until a thread waits for it. */
    private static @Nullable WaitRecord longestOnHost(List<WaitRecord> current) {
        for (int i = 0; i < current.size(); i++) {
            if (!current.get(i).isInBackground()) {
                return current.get(i);
            }
        }
        return null;
    }

    private String timeoutHeading(boolean isPastJobTimeout) {
        return isPastJobTimeout
                ? "the job ran past its timeout of " + limits.jobSeconds() + " s"
                : heading(limits.timeoutNanos()) + " (shmem_base_timeout)";
    }

    private boolean hasLasted(@Nullable WaitRecord wait, long nanos) {
        return wait != null && wait.waitedNanos() - holdBackNanos >= nanos;
    }

    private String heading(long nanos) {
        return "PE " + bootstrap.rank() + " has waited " + TimeUnit.NANOSECONDS.toSeconds(nanos) + " s";
    }

    private void watchWithPeers(
            Peers all,
            List<WaitRecord> current,
            @Nullable WaitRecord longest,
            @Nullable String timeout,
            long now,
            long quietNanos) {
        RollCall rollCall = all.rollCall();
        rollCall.poll(now);
        all.peerCheck().endWaitsForDeparted(current, respondent.ofAll.hasBegun());
        if (all.peerCheck().hasDoomedWaits()) {
            waits.rouse();
        }
        if (health.failure() != null || rollCall.asking() == Question.Purpose.TIMEOUT) {
            return;
        }
        if (hasLasted(longest, limits.warnNanos())) {
            warnedOf = longest; // or it could be reported again as the PE closes, since an ended wait lingers a moment
        }
        if (timeout != null) {
            report(rollCall, Question.Purpose.TIMEOUT, timeout);
        } else if (longest != null
                && hasLasted(longest, limits.warnNanos())
                && !rollCall.hasHeardSince(Question.Purpose.WARNING, StallLimits.listedNanos(longest))) {
            report(rollCall, Question.Purpose.WARNING, heading(limits.warnNanos()));
        } else if (checksPeers && !current.isEmpty() && rollCall.asking() == null) {
            // They take turns, since a PE that does not answer makes each survey last until the next is due.
            hasJustSurveyed = !hasJustSurveyed && all.search().askIfDue(current, now);
            if (!hasJustSurveyed) {
                all.peerCheck().askIfDue(current, now, quietNanos, respondent.ofAll.hasBegun());
            }
        }
    }

    private void report(RollCall rollCall, Question.Purpose purpose, String heading) {
        WaitRecord wait = respondent.principalWait();
        CallHistory team = wait == null ? null : histories.ofCollective(wait);
        long callNumber = team == null ? 0 : team.latestNumber();
        long teamId = team == null ? Question.NO_TEAM : team.teamId;
        rollCall.ask(purpose, teamId, callNumber, rollCall.everyone(), limits.patienceNanos(), answers -> {
            StallReport report =
                    StallReport.ofWait(answers, bootstrap.size(), wait, team == null ? null : team.members, callNumber);
            if (purpose == Question.Purpose.TIMEOUT) {
                health.failQuietly(report.culprit(bootstrap.rank()), report.text(heading));
            } else if (rollCall.isLowestAsker(purpose)) {
                warnings.accept(report.text(heading));
            }
        });
    }

    /** While the job starts or ends. The report is then of this PE alone, and of those that the bootstrap misses. */
    private void watchAlone(@Nullable WaitRecord longest, @Nullable String timeout) {
        if (timeout == null && (!hasLasted(longest, limits.warnNanos()) || longest == warnedOf)) {
            return;
        }
        warnedOf = longest;
        List<Integer> missing = waits.isGathering() ? bootstrap.missing() : List.of();
        String text = (timeout != null ? timeout : heading(limits.warnNanos())) + ":\n  PE " + bootstrap.rank() + ": "
                + respondent.activity().doing()
                + (missing.isEmpty() ? "" : "\nNot arrived: " + StallReport.names(missing) + ".");
        if (timeout != null) {
            health.failQuietly(missing.isEmpty() ? bootstrap.rank() : missing.getFirst(), text);
        } else if (missing.isEmpty() || IntStream.range(0, bootstrap.rank()).allMatch(missing::contains)) {
            warnings.accept(text); // of the PEs that have arrived, only the lowest warns
        }
    }
}
