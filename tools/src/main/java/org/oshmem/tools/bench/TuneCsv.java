package org.oshmem.tools.bench;

import static java.util.Objects.requireNonNull;

import java.util.Locale;
import java.util.Map;
import org.oshmem.MemorySpace;

/** The measurements of {@code oshmem tune}: a row for each algorithm in each series of rounds. */
final class TuneCsv {
    private final MemorySpace space;
    private final StringBuilder text = new StringBuilder("case,space,bytes,pes,hosts,algorithm,is_default,series,"
            + "ns_per_op,ns_low,ns_high,speedup,speedup_low,speedup_high\n");

    TuneCsv(MemorySpace space) {
        this.space = space;
    }

    /** Adds one series, given each algorithm's time in each round. {@code usual} is the default algorithm. */
    void add(String kind, long bytes, TrialShape team, String series, Map<String, double[]> times, String usual) {
        times.forEach((algorithm, own) -> {
            Spread nanos = Spread.of(own);
            Spread speedup = Spread.ofRatios(requireNonNull(times.get(usual)), own);
            text.append(String.format(
                    Locale.ROOT,
                    "%s,%s,%d,%d,%d,%s,%b,%s,%.1f,%.1f,%.1f,%.3f,%.3f,%.3f\n",
                    kind,
                    space,
                    bytes,
                    team.pes(),
                    team.hosts(),
                    Csv.text(algorithm),
                    algorithm.equals(usual),
                    series,
                    nanos.median(),
                    nanos.low(),
                    nanos.high(),
                    speedup.median(),
                    speedup.low(),
                    speedup.high()));
        });
    }

    String text() {
        return text.toString();
    }
}
