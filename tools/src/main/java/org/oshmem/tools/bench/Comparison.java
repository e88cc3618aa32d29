package org.oshmem.tools.bench;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.oshmem.Shmem;
import org.oshmem.ShmemException;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.spi.Collective;

/** {@code oshmem bench --compare}: prints each algorithm's time and its speedup over the first one. */
final class Comparison {
    private static final int ROUNDS = 15;

    private final Race.Track track;
    private final BenchPlan plan;
    private final int width;

    Comparison(Shmem shmem, BenchPlan plan) {
        this.track = new Race.Track(shmem, plan.device());
        this.plan = plan;
        this.width = Math.max(
                9, plan.compared().stream().mapToInt(String::length).max().orElseThrow());
    }

    void print() {
        print(
                plan.csv()
                        ? "case,bytes,pes,algorithm,ns_per_op,speedup,speedup_low,speedup_high"
                        : line("case", "bytes", "algorithm", "ns per op", "speedup (quartiles)"));
        boolean comparedAny = false;
        for (Map.Entry<Collective, Case> kind :
                TeamCases.named(plan.cases(), plan.device()).entrySet()) {
            double warmUp = BenchProgram.FIRST_WARM_UP_NANOS / 2;
            for (long bytes : kind.getValue().sizesAmong(plan.sizes())) {
                List<String> serving = plan.compared().stream()
                        .filter(algorithm -> track.tuning.serves(algorithm, kind.getKey(), bytes))
                        .toList();
                if (serving.size() > 1) {
                    compare(kind.getValue(), bytes, serving, warmUp * track.stopwatch.pesPerCore);
                    warmUp = BenchProgram.WARM_UP_NANOS;
                    comparedAny = true;
                }
            }
        }
        if (!comparedAny) {
            throw new ShmemException("no two of " + String.join(", ", plan.compared())
                    + " serve the same case and size on this job; oshmem info shows what each serves");
        }
    }

    private void compare(Case kind, long bytes, List<String> serving, double warmUp) {
        try (Race race = new Race(track, kind, bytes, serving, BenchProgram.BATCH_NANOS)) {
            serving.forEach(algorithm -> race.row(algorithm).warmUp(warmUp, BenchProgram.WARM_UP_NANOS));
            Map<String, double[]> times = race.run(serving, ROUNDS);
            double[] first = requireNonNull(times.get(serving.getFirst()));
            times.forEach((algorithm, own) -> print(row(kind, bytes, algorithm, own, first)));
        }
    }

    private String row(Case kind, long bytes, String algorithm, double[] own, double[] first) {
        double nanos = Spread.of(own).median();
        Spread speedup = Spread.ofRatios(first, own);
        if (plan.csv()) {
            return String.format(
                    Locale.ROOT,
                    "%s,%d,%d,%s,%.1f,%.3f,%.3f,%.3f",
                    kind.name(),
                    bytes,
                    track.shmem.nPes(),
                    Csv.text(algorithm),
                    nanos,
                    speedup.median(),
                    speedup.low(),
                    speedup.high());
        }
        String ratio =
                String.format(Locale.ROOT, "%.2f (%.2f to %.2f)", speedup.median(), speedup.low(), speedup.high());
        boolean isFirst = own == first;
        return line(
                isFirst ? kind.name() : "",
                isFirst ? ByteSizes.format(bytes) : "",
                algorithm,
                String.format(Locale.ROOT, "%,.1f", nanos),
                isFirst ? "" : ratio);
    }

    private String line(String kind, String bytes, String algorithm, String nanos, String speedup) {
        return ("%-15s %10s  %-" + width + "s %14s  %s")
                .formatted(kind, bytes, algorithm, nanos, speedup)
                .stripTrailing();
    }

    private void print(String line) {
        if (track.shmem.myPe() == 0) {
            System.out.println(line);
        }
    }
}
