package org.oshmem.testkit;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.oshmem.ElementType;
import org.oshmem.MemorySpace;
import org.oshmem.Op;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.testkit.model.Bytes;
import org.oshmem.testkit.model.Reduction;
import org.oshmem.testkit.model.Step;

/** The calls of one trial on one team. Every member generates the same list from the seed. */
final class Schedule {
    /**
     * If an algorithm's size limit is at most this, the limit itself is tried, since that is where buffers overflow.
     */
    private static final long LARGEST_LIMIT = 256 << 10;

    /**
     * How far above its smallest size an algorithm goes otherwise: past the usual chunks of 16 and 32 KiB. The few calls
     * of a {@link TurnSchedule} go further.
     */
    private static final long REACH = 40_003;

    private static final long[] RUNGS = {0, 1, 8, 21, 300};
    private static final long SMALL = 48;
    private static final int MAX_STRIDE = 5;

    /** So many 16-bit elements make it all but certain that a rounded partial sum changes one of the results. */
    private static final long HALVES = 256;

    private static final int MOST_CALLS_ON_HALVES = 8;

    /** Teams up to this size get more calls: timing faults show most often in them, and their calls cost least. */
    private static final int SMALL_TEAM = 4;

    private final List<Step> steps = new ArrayList<>();
    private final Random random;
    private final Trial trial;
    private final List<Reduction> reductions;

    private Schedule(Trial trial, List<Reduction> reductions, int pes) {
        this.reductions = reductions;
        this.trial = trial;
        this.random = new Random(trial.seed() * 8191 + pes);
    }

    static List<Step> forWorld(Trial trial, List<Reduction> reductions, List<Candidate> candidates) {
        Schedule schedule = new Schedule(trial, reductions, trial.pes());
        candidates.forEach(schedule::climb);
        schedule.mix(candidates, trial.pes() <= SMALL_TEAM ? 16 : 3);
        return schedule.steps;
    }

    static List<Step> forSubTeam(Trial trial, List<Reduction> reductions, List<Candidate> candidates) {
        Schedule schedule = new Schedule(trial, reductions, -trial.pes());
        schedule.mix(candidates, 2);
        return schedule.steps;
    }

    /** Small calls of falling size, enough of them to go twice round the instances of an overlapping candidate. */
    static List<Step> together(Trial trial, List<Reduction> reductions, Candidate candidate) {
        Schedule schedule = new Schedule(trial, reductions, trial.pes());
        for (int call = 0; call <= 2 * candidate.overlap(); call++) {
            long most = Math.min(schedule.top(candidate) - candidate.minBytes(), SMALL);
            long bytes = candidate.minBytes() + most / (1 + call);
            schedule.add(candidate, bytes, schedule.anyReduction(), schedule.anyForm(candidate));
        }
        return schedule.steps;
    }

    private long top(Candidate candidate) {
        long limit = candidate.maxBytes();
        return Math.min(trial.bytes(), limit <= LARGEST_LIMIT ? limit : Math.min(limit, candidate.minBytes() + REACH));
    }

    private void climb(Candidate candidate) {
        climb(candidate, false);
        if (hasBothForms(candidate)) {
            climb(candidate, true);
        }
        if (Step.hasRoot(candidate.collective())) {
            long bytes = Math.min(top(candidate), candidate.minBytes() + SMALL);
            for (int root = 0; root < trial.pes(); root++) {
                add(candidate, bytes, anyReduction(), anyForm(candidate));
                steps.add(steps.removeLast().withRoot(root, trial.pes()));
            }
        }
    }

    static boolean hasBothForms(Candidate candidate) {
        return candidate.takesAnySpans()
                && candidate.space() == MemorySpace.HOST
                && !Step.isOnlyOnSpans(candidate.collective());
    }

    /** Returns whether a call is to be on spans. */
    private boolean anyForm(Candidate candidate) {
        return hasBothForms(candidate) && random.nextBoolean();
    }

    /** Adds calls of rising size, so that the first one to fail is a small case. */
    private void climb(Candidate candidate, boolean onSpans) {
        long top = top(candidate);
        for (long rung : RUNGS) {
            if (candidate.minBytes() + rung < top) {
                add(candidate, candidate.minBytes() + rung, anyReduction(), onSpans);
            }
        }
        add(candidate, top, anyReduction(), onSpans);
        if (Step.reduces(candidate.collective()) && trial.pes() > 2) {
            sumHalves(candidate, onSpans);
        }
        boolean isNarrowed = !trial.part().equals(Trial.ALL);
        if (Step.reduces(candidate.collective()) && (trial.pes() == 3 || isNarrowed)) {
            reductions.forEach(
                    reduction -> add(candidate, Math.min(top, candidate.minBytes() + SMALL), reduction, onSpans));
            // The averages of 64-bit elements have the widest partial results, so they fill buffers first.
            reductions.stream()
                    .filter(each -> each.op() == Op.AVG && each.type().bytes() == Long.BYTES)
                    .forEach(reduction -> add(candidate, top, reduction, onSpans));
        }
        if (isNarrowed) {
            Bytes.TYPES.forEach(type -> add(candidate, top, new Reduction(type, Op.SUM), onSpans));
        }
    }

    /**
     * Adds the calls that show a partial result being rounded or divided. Every team gets them, since the size at which
     * a tree gains a level depends on its radix.
     */
    private void sumHalves(Candidate candidate, boolean onSpans) {
        long bytes = Math.min(top(candidate), candidate.minBytes() + HALVES * Short.BYTES);
        long calls = Math.min(MOST_CALLS_ON_HALVES, Math.ceilDiv(HALVES * Short.BYTES, Math.max(bytes, 1)));
        for (int call = 0; call < calls; call++) {
            for (Op op : List.of(Op.SUM.fp16(), Op.SUM.bf16(), random.nextBoolean() ? Op.AVG.fp16() : Op.AVG.bf16())) {
                add(candidate, bytes, new Reduction(ElementType.SHORT, op), onSpans);
            }
        }
        // Large calls may take another path. They cost more, so only teams that are sure to have levels get one.
        if (trial.pes() > SMALL_TEAM && top(candidate) > bytes) {
            Op op = trial.pes() % 2 == 0 ? Op.SUM.bf16() : Op.SUM.fp16();
            add(candidate, top(candidate), new Reduction(ElementType.SHORT, op), onSpans);
        }
    }

    /** Pairs of small calls of one size, which meet in the same scratch memory; and now and then another collective. */
    private void mix(List<Candidate> candidates, int pairs) {
        for (int pair = 0; pair < pairs; pair++) {
            for (Candidate candidate : candidates) {
                long bytes =
                        Math.min(top(candidate), candidate.minBytes() + random.nextLong(1, 2L << random.nextInt(12)));
                add(candidate, bytes, anyReduction(), anyForm(candidate));
                add(candidate, bytes, anyReduction(), anyForm(candidate));
            }
            if (pair % 4 == 0 && !candidates.isEmpty()) {
                Collective other = random.nextBoolean() ? Collective.BROADCAST : Collective.ALLTOALL;
                steps.add(new Step(other, anyReduction(), trial.bytes() < Long.BYTES ? 0 : 1, random.nextLong()));
            }
        }
    }

    private Reduction anyReduction() {
        return reductions.get(random.nextInt(reductions.size()));
    }

    private void add(Candidate candidate, long bytes, Reduction wanted, boolean onSpans) {
        Step step = step(candidate.collective(), bytes, served(candidate, wanted, reductions, random));
        boolean missesAnEnd =
                step.bytes() < candidate.minBytes() || (bytes == candidate.maxBytes() && step.bytes() < bytes);
        Reduction ofBytes = new Reduction(ElementType.BYTE, Op.SUM);
        if ((missesAnEnd || (step.bytes() == 0 && bytes > 0)) && serves(candidate, ofBytes)) {
            step = step(candidate.collective(), bytes, ofBytes);
        }
        steps.add(onSpans ? step.withSpans() : step);
    }

    /** Returns {@code wanted}, or if the candidate leaves that to others, one of {@code all} that it serves. */
    static Reduction served(Candidate candidate, Reduction wanted, List<Reduction> all, Random random) {
        if (serves(candidate, wanted)) {
            return wanted;
        }
        List<Reduction> served =
                all.stream().filter(each -> serves(candidate, each)).toList();
        return served.isEmpty() ? wanted : served.get(random.nextInt(served.size()));
    }

    private static boolean serves(Candidate candidate, Reduction reduction) {
        Step step = new Step(candidate.collective(), reduction, 0, 0);
        return candidate.serves(
                step.type(), Step.reduces(step.kind()) ? step.reduction().op() : null);
    }

    private Step step(Collective kind, long bytes, Reduction reduction) {
        int count = Math.toIntExact(bytes / reduction.type().bytes());
        if (kind != Collective.ALLTOALLS) {
            return new Step(kind, reduction, count, random.nextLong());
        }
        int destStride = random.nextInt(1, MAX_STRIDE + 1);
        int sourceStride = random.nextInt(destStride == 1 ? 2 : 1, MAX_STRIDE + 1);
        return new Step(kind, reduction, count, destStride, sourceStride, random.nextLong());
    }
}
