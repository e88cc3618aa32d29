package org.oshmem.tools.bench;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether an algorithm should replace the default. A short screening drops the slow ones. One of the rest
 * replaces the default only if it beats it, by more than the noise, in two longer runs.
 */
final class TuneJudge {
    private static final double BATCH_NANOS = 2e6;

    /** The PEs start a batch up to a barrier apart, which on a slow network must not be most of its time. */
    private static final int BARRIERS_IN_A_BATCH = 8;

    private static final double WARM_UP_NANOS = 100e6;
    private static final int SCREENING_ROUNDS = 5;
    private static final int FINAL_ROUNDS = 13;
    private static final int FINALS = 2;

    /** An algorithm is dropped if its screening time exceeds the best one by more than this factor. */
    private static final double MAX_SLOWDOWN = 1.25;

    /** The least speedup that is worth a rule. */
    private static final double MIN_SPEEDUP = 1.04;

    private final Race.Track track;
    private final TuneCsv csv;
    private final double batchNanos;
    private final Set<String> warm = new HashSet<>();

    TuneJudge(Race.Track track, TuneCsv csv) {
        this.track = track;
        this.csv = csv;
        this.batchNanos = Math.max(
                BATCH_NANOS * track.stopwatch.pesPerCore, BARRIERS_IN_A_BATCH * track.stopwatch.barrierNanos());
    }

    /**
     * Collective on the job.
     *
     * @param own this PE's team of that shape, or null if it is in none
     * @param offers the default first
     */
    TuneFile.Verdict judge(TrialShape shape, @Nullable TrialTeam own, Case kind, long bytes, List<String> offers) {
        String usual = offers.isEmpty() ? "" : offers.getFirst();
        TuneFile.Verdict unchanged = new TuneFile.Verdict(bytes, usual, null, 1);
        if (offers.size() < 2) {
            return unchanged;
        }
        double crowding = track.stopwatch.pesPerCore;
        try (Race race = new Race(track, own, shape.pes(), kind, bytes, offers, batchNanos)) {
            for (String algorithm : offers) {
                // A new team, like a new size, can take the JIT down new paths, but most of the code is compiled.
                boolean isNew = warm.add(kind.name() + " " + algorithm);
                if (warm.add(kind.name() + " " + algorithm + " on " + shape)) {
                    race.row(algorithm).warmUp(isNew ? WARM_UP_NANOS * crowding : WARM_UP_NANOS / 4, WARM_UP_NANOS);
                }
            }
            Map<String, double[]> screening = race.run(offers, SCREENING_ROUNDS);
            csv.add(kind.name(), bytes, shape, "screening", screening, usual);
            List<String> finalists = contenders(screening, usual);
            if (finalists.size() < 2) {
                return unchanged;
            }
            finalists.forEach(algorithm -> race.row(algorithm).warmUp(WARM_UP_NANOS / 4, WARM_UP_NANOS));
            double speedup = Double.MAX_VALUE;
            for (int i = 1; i <= FINALS; i++) {
                Map<String, double[]> times = race.run(finalists, FINAL_ROUNDS);
                csv.add(kind.name(), bytes, shape, "final" + i, times, usual);
                double[] ofUsual = requireNonNull(times.get(usual));
                String best = Collections.max(
                        finalists,
                        Comparator.comparingDouble(one -> Spread.ofRatios(ofUsual, requireNonNull(times.get(one)))
                                .median()));
                Spread lead = Spread.ofRatios(ofUsual, requireNonNull(times.get(best)));
                if (!isBeyondNoise(lead)) {
                    return unchanged;
                }
                speedup = Math.min(speedup, lead.median());
                finalists = List.of(usual, best);
            }
            return new TuneFile.Verdict(bytes, usual, finalists.getLast(), speedup);
        }
    }

    static boolean isBeyondNoise(Spread speedup) {
        return speedup.median() >= MIN_SPEEDUP && speedup.low() > 1;
    }

    /** The default, and then those that are near the best. */
    private static List<String> contenders(Map<String, double[]> times, String usual) {
        double best = times.values().stream()
                .mapToDouble(own -> Spread.of(own).low())
                .min()
                .orElseThrow();
        return times.entrySet().stream()
                .filter(own ->
                        own.getKey().equals(usual) || Spread.of(own.getValue()).low() <= MAX_SLOWDOWN * best)
                .map(Map.Entry::getKey)
                .toList();
    }
}
