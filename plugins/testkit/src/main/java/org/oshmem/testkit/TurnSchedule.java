package org.oshmem.testkit;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.testkit.model.Reduction;
import org.oshmem.testkit.model.Step;

/**
 * The calls that a team makes while its members take turns. That leaves nothing to chance, so a few are enough, and
 * they can be large. Every member generates the same list.
 */
final class TurnSchedule {
    /** The most that the arrays of one call may hold on all members together, which keeps a job short. */
    private static final long MOST_BYTES = 32 << 20;

    /** The most calls in a row that are spent on filling the scratch memory of an algorithm for small sizes. */
    private static final int MOST_CALLS = 24;

    /** The most that those calls may hold, all together and on all members. */
    private static final long MOST_BYTES_IN_A_ROW = 512 << 10;

    private static final long SMALL = 24;

    /** It reaches the very ends of a range, and its partial results are the widest for their elements' size. */
    private static final Reduction OF_BYTES = new Reduction(ElementType.BYTE, Op.SUM);

    /** It has few elements to check, and the widest partial results of all, which fill a slot to its end. */
    private static final Reduction OF_DOUBLES = new Reduction(ElementType.DOUBLE, Op.AVG);

    private final List<Step> steps = new ArrayList<>();
    private final Trial trial;
    private final Random random;

    private TurnSchedule(Trial trial) {
        this.trial = trial;
        this.random = new Random(trial.seed());
    }

    /** Two small calls of each form, so that a member which need not wait in the first runs on into the second. */
    static List<Step> small(Trial trial, List<Candidate> candidates) {
        return new TurnSchedule(trial).addSmall(candidates).steps;
    }

    /**
     * The small calls, and then for each candidate enough data to fill its scratch memory twice. Any window lies in that
     * memory, so it wraps around, and a sender that is not held back laps its receiver.
     *
     * @param madeBytes the scratch memory that the candidates have made, beyond what they declare
     */
    static List<Step> smallAndLarge(Trial trial, List<Candidate> candidates, long madeBytes) {
        TurnSchedule schedule = new TurnSchedule(trial).addSmall(candidates);
        candidates.forEach(candidate -> schedule.addLarge(candidate, 2 * (candidate.scratchBytes() + madeBytes)));
        return schedule.steps;
    }

    private TurnSchedule addSmall(List<Candidate> candidates) {
        candidates.forEach(
                candidate -> add(candidate, Math.min(candidate.maxBytes(), candidate.minBytes() + SMALL), 2));
        return this;
    }

    private void addLarge(Candidate candidate, long enough) {
        long heldForEachByte =
                trial.pes() * step(candidate.collective(), OF_BYTES, 1).usedLength(trial.pes());
        if (heldForEachByte == 0) {
            return; // a barrier
        }
        long most = Math.min(trial.bytes(), MOST_BYTES / heldForEachByte);
        // A buffer for a whole call overflows first at the end of the range.
        long bytes = candidate.maxBytes() <= most
                ? candidate.maxBytes()
                : Math.min(most, Math.max(candidate.minBytes(), enough) + SMALL);
        if (bytes > 0 && bytes >= candidate.minBytes()) {
            long calls = Math.min(Math.ceilDiv(enough, bytes), MOST_BYTES_IN_A_ROW / heldForEachByte / bytes);
            add(candidate, bytes, Math.clamp(calls, 1, MOST_CALLS));
        }
    }

    private void add(Candidate candidate, long bytes, long calls) {
        boolean needsBytes = bytes == candidate.maxBytes() || (bytes & -Double.BYTES) < candidate.minBytes();
        Reduction reduction = Schedule.served(candidate, needsBytes ? OF_BYTES : OF_DOUBLES, Reduction.all(), random);
        List<Step> row = new ArrayList<>();
        for (int call = 0; call < calls; call++) {
            row.add(step(candidate.collective(), reduction, bytes));
        }
        steps.addAll(row);
        if (Schedule.hasBothForms(candidate)) {
            row.forEach(step -> steps.add(step.withSpans()));
        }
    }

    /** The root is always the same, since a new one would have to wait for the calls before. */
    private Step step(Collective kind, Reduction reduction, long bytes) {
        int stride = kind == Collective.ALLTOALLS ? 2 : 1;
        int count = Math.toIntExact(bytes / reduction.type().bytes());
        return new Step(kind, reduction, count, stride, 1, random.nextLong()).withRoot(0, trial.pes());
    }
}
