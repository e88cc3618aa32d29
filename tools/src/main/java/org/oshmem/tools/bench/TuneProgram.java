package org.oshmem.tools.bench;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.oshmem.MemorySpace;
import org.oshmem.Shmem;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.spi.Collective;

/**
 * The program that each PE of {@code oshmem tune} runs. A short screening drops the slow algorithms. One of the rest
 * replaces the default only if it beats it, by more than the noise, in two longer runs.
 */
public final class TuneProgram {
    private static final double BATCH_NANOS = 2e6;
    private static final double WARM_UP_NANOS = 100e6;
    private static final int SCREENING_ROUNDS = 5;
    private static final int FINAL_ROUNDS = 13;
    private static final int FINALS = 2;

    /** An algorithm is dropped if its screening time exceeds the best one by more than this factor. */
    private static final double MAX_SLOWDOWN = 1.25;

    /** The least speedup that is worth a rule. */
    private static final double MIN_SPEEDUP = 1.04;

    private static final int BAR_WIDTH = 30;

    private final Race.Track track;
    private final TunePlan plan;
    private final Set<String> warm = new HashSet<>();

    private TuneProgram(Shmem shmem, TunePlan plan) {
        this.track = new Race.Track(shmem, plan.device());
        this.plan = plan;
    }

    public static void main(String[] args) {
        Shmem.run(shmem -> new TuneProgram(shmem, TunePlan.parse(args)).tune());
    }

    private void tune() {
        if (track.shmem.myPe() == 0) {
            WholeFile.checkWritable(plan.output()); // under mpirun, only this PE's host need have the folder
        }
        Map<Collective, Case> kinds = TeamCases.named(plan.cases());
        int total = kinds.values().stream()
                .mapToInt(kind -> kind.sizesAmong(plan.sizes()).size())
                .sum();
        int done = 0;
        TuneFile file = new TuneFile(
                plan.device() ? MemorySpace.DEVICE : MemorySpace.HOST, track.shmem.nPes(), track.tuning.hosts());
        for (Map.Entry<Collective, Case> kind : kinds.entrySet()) {
            List<TuneFile.Verdict> verdicts = new ArrayList<>();
            for (long bytes : kind.getValue().sizesAmong(plan.sizes())) {
                if (plan.onTerminal() || verdicts.isEmpty()) {
                    showProgress(done, total, kind.getKey() + (plan.onTerminal() ? " " + ByteSizes.format(bytes) : ""));
                }
                verdicts.add(judge(kind.getKey(), kind.getValue(), bytes));
                done++;
            }
            file.add(kind.getKey(), verdicts);
        }
        showProgress(total, total, "done");
        if (track.shmem.myPe() == 0) {
            WholeFile.write(plan.output(), file.text(track.tuning.registry().parameters()));
            System.out.println(plan.output() + " has " + file.rules() + (file.rules() == 1 ? " rule" : " rules")
                    + "; give it to --tune.");
        }
    }

    /**
     * The launcher forwards only whole lines, so on a terminal each update moves the cursor up and overwrites the last.
     */
    private void showProgress(int done, int total, String what) {
        if (track.shmem.myPe() == 0) {
            int filled = BAR_WIDTH * done / total;
            System.err.printf(
                    "%s[%s%s] %3d%% %s%n",
                    plan.onTerminal() && done != 0 ? "\033[A\033[K" : "",
                    "#".repeat(filled),
                    "-".repeat(BAR_WIDTH - filled),
                    100 * done / total,
                    what);
        }
    }

    private TuneFile.Verdict judge(Collective collective, Case kind, long bytes) {
        List<String> offers = track.tuning.offers(collective, bytes);
        TuneFile.Verdict unchanged = new TuneFile.Verdict(bytes, offers.isEmpty() ? "" : offers.getFirst(), null, 1);
        if (offers.size() < 2) {
            return unchanged;
        }
        try (Race race = new Race(track, kind, bytes, offers, BATCH_NANOS * track.stopwatch.pesPerCore)) {
            for (String algorithm : offers) {
                if (warm.add(collective + " " + algorithm)) {
                    race.row(algorithm).warmUp(WARM_UP_NANOS * track.stopwatch.pesPerCore, WARM_UP_NANOS);
                }
            }
            List<String> finalists = contenders(race.run(offers, SCREENING_ROUNDS), offers.getFirst());
            if (finalists.size() < 2) {
                return unchanged;
            }
            // A new size can take the JIT down new paths.
            finalists.forEach(algorithm -> race.row(algorithm).warmUp(WARM_UP_NANOS / 4, WARM_UP_NANOS));
            double speedup = Double.MAX_VALUE;
            for (int i = 0; i < FINALS; i++) {
                Map<String, double[]> times = race.run(finalists, FINAL_ROUNDS);
                double[] usual = requireNonNull(times.get(offers.getFirst()));
                String best = Collections.max(
                        finalists,
                        Comparator.comparingDouble(one -> Spread.ofRatios(usual, requireNonNull(times.get(one)))
                                .median()));
                Spread lead = Spread.ofRatios(usual, requireNonNull(times.get(best)));
                if (!isBeyondNoise(lead)) {
                    return unchanged;
                }
                speedup = Math.min(speedup, lead.median());
                finalists = List.of(offers.getFirst(), best);
            }
            return new TuneFile.Verdict(bytes, offers.getFirst(), finalists.getLast(), speedup);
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
