package org.oshmem.runtime.stall;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.runtime.waiting.WaitRecord;

/**
 * Looks for PEs that can never move again, and ends the job if it can prove that of them. The proof takes three
 * questions, and each PE must give the same {@link Blockage} in all three answers:
 *
 * <ol>
 *   <li>The survey finds PEs in which every thread waits for others of them. While they wait, they send nothing.
 *   <li>Each of them flushes. After the last answer, no message among them is on its way.
 *   <li>Each of them checks its waits again, and finds that they go on. Only another of them could change that.
 * </ol>
 *
 * No step depends on time. What is suspected but cannot be proved is reported, and the job goes on.
 */
final class DeadlockSearch {
    private static final long FIRST_SURVEY_NANOS = 1_000_000_000;

    private final RollCall rollCall;
    private final StallLimits limits;
    private final Health health;
    private final int nPes;
    private final Consumer<String> warnings;

    /** Whether this PE's latest survey missed an answer, or found something that it did not prove. */
    private boolean isUnsure;

    private boolean isSettled;
    private boolean isHeld;
    private long heldUntilNanos;

    DeadlockSearch(RollCall rollCall, StallLimits limits, Health health, int nPes, Consumer<String> warnings) {
        this.rollCall = rollCall;
        this.limits = limits;
        this.health = health;
        this.nPes = nPes;
        this.warnings = warnings;
    }

    /**
     * Notes and returns whether no survey is needed, because some PE has made one since the last wait began. It would find
     * the same again, unless it had a suspicion. {@code quietNanos} is as for {@link PeerCheck#askIfDue}.
     */
    boolean settle(long nowNanos, long quietNanos) {
        long quietStart = nowNanos - quietNanos;
        boolean wasSettled = isSettled;
        isSettled = !isUnsure
                && rollCall.hasHeardSince(Question.Purpose.SURVEY, quietStart + StallLimits.LISTING_NANOS)
                && !rollCall.hasHeardSince(Question.Purpose.SUSPICION, quietStart);
        if (wasSettled) {
            // Old waits are all due at once. They must hold back as new ones do.
            heldUntilNanos = nowNanos + delayNanos();
            isHeld = true;
        } else if (nowNanos - heldUntilNanos >= 0) {
            isHeld = false;
        }
        return isSettled;
    }

    private long delayNanos() {
        return FIRST_SURVEY_NANOS + limits.holdBackNanos(health.myPe());
    }

    /** Returns whether it has begun a survey. */
    boolean askIfDue(List<WaitRecord> waits, long nowNanos) {
        for (WaitRecord wait : waits) {
            if (!isSettled && !isHeld && isDue(wait, nowNanos)) {
                ask(Question.Purpose.SURVEY, rollCall.everyone(), wait, survey -> examine(survey, wait, nowNanos));
                return true;
            }
        }
        return false;
    }

    /** One PE's survey serves all. It is repeated ever more seldom, since a thread that might have helped may end. */
    private boolean isDue(WaitRecord wait, long nowNanos) {
        long delay = delayNanos();
        boolean mayBeStuck = wait.kind == WaitKind.COLLECTIVE
                || wait.kind == WaitKind.PEER
                || wait.kind == WaitKind.WORD
                || wait.kind == WaitKind.GPU_WORD;
        return mayBeStuck
                && wait.waitedNanos() >= delay
                && !(rollCall.hasHeardSince(Question.Purpose.SURVEY, StallLimits.listedNanos(wait))
                        && rollCall.hasHeardSince(Question.Purpose.SURVEY, nowNanos - delay - wait.waitedNanos() / 4));
    }

    private void ask(
            Question.Purpose purpose,
            Collection<Integer> pes,
            WaitRecord wait,
            Consumer<SortedMap<Integer, Answer>> then) {
        rollCall.ask(purpose, Question.NO_TEAM, 0, pes, limits.patienceNanos(wait), then);
    }

    private void examine(SortedMap<Integer, Answer> survey, WaitRecord wait, long nowNanos) {
        WaitGraph.Suspicion suspicion = new WaitGraph(survey, nPes).suspicion();
        isUnsure = suspicion != null || survey.size() < Math.min(nPes, RollCall.MAX_ASKED);
        if (suspicion != null && suspicion.doubt().isEmpty() && limits.endsDeadlocks()) {
            prove(suspicion, survey, wait);
        } else if (suspicion != null && isWorthReporting(wait, nowNanos)) {
            ask(Question.Purpose.SUSPICION, rollCall.everyone(), wait, this::report);
        }
    }

    private void prove(WaitGraph.Suspicion suspicion, SortedMap<Integer, Answer> survey, WaitRecord wait) {
        Predicate<Map<Integer, Answer>> standStill = later -> later.size()
                        == suspicion.blocked().size()
                && later.entrySet().stream().allMatch(answer -> isSame(answer.getValue(), survey.get(answer.getKey())));
        ask(Question.Purpose.FLUSH, suspicion.blocked(), wait, flushed -> {
            if (standStill.test(flushed)) {
                ask(Question.Purpose.RECHECK, suspicion.blocked(), wait, rechecked -> {
                    if (standStill.test(rechecked)) {
                        health.failQuietly(
                                suspicion.culprit(),
                                StallReport.ofAll(survey, nPes).text(suspicion.what()));
                    }
                });
            }
        });
    }

    private static boolean isSame(Answer later, @Nullable Answer first) {
        return first != null
                && later.blockage().isCertain()
                && later.blockage().id() == first.blockage().id();
    }

    /** Once for each wait, and not again and again for a correct program whose helper threads are slow. */
    private boolean isWorthReporting(WaitRecord wait, long nowNanos) {
        return limits.warnNanos() != StallLimits.NEVER
                && !rollCall.hasHeardSince(Question.Purpose.SUSPICION, StallLimits.listedNanos(wait))
                && !rollCall.hasHeardSince(Question.Purpose.SUSPICION, nowNanos - limits.warnNanos());
    }

    private void report(SortedMap<Integer, Answer> answers) {
        WaitGraph.Suspicion suspicion = new WaitGraph(answers, nPes).suspicion();
        if (suspicion == null || !rollCall.isLowestAsker(Question.Purpose.SUSPICION)) {
            return;
        }
        String reason = limits.endsDeadlocks() ? suspicion.doubt() : "shmem_base_end_deadlocks is false";
        if (!reason.isEmpty()) {
            warnings.accept(StallReport.ofAll(answers, nPes)
                    .text("Possible hang (" + suspicion.what() + "). The job goes on, because " + reason));
        }
    }
}
