package org.oshmem.tools.model;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;
import org.oshmem.runtime.AlgorithmTrials;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.mca.Rule;
import org.oshmem.runtime.simulation.Model;
import org.oshmem.runtime.simulation.SimulatedTeam;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.spi.Collective;
import org.oshmem.tools.bench.Csv;
import org.oshmem.tools.bench.TrialShape;
import org.oshmem.tools.bench.TuneFile;

/** Finds the fastest algorithms on one simulated team. The default goes first, and a rival is given up once it has lost. */
final class SimulatedRace implements AutoCloseable {
    static final String CSV_HEADING =
            "case,space,bytes,pes,hosts,algorithm,is_default,series,ns_per_op,speedup,messages\n";

    /** The least speedup that is worth a rule. A model is too rough to be trusted with less. */
    private static final double MIN_SPEEDUP = 1.1;

    private static final double MAX_SLOWDOWN = 1.25;

    /** Calls that follow each other can overlap, so up to this many are timed, as long as they cost few events. */
    private static final int MAX_CALLS = 16;

    private static final long MAX_EVENTS = 100_000;

    /** How one size stands. */
    private static final class Heat {
        final long bytes;
        final List<String> offers;
        int calls;
        double usualNanos;
        double bestNanos = Double.POSITIVE_INFINITY;
        String best = "";

        Heat(long bytes, List<String> offers) {
            this.bytes = bytes;
            this.offers = offers;
        }

        TuneFile.Verdict verdict() {
            double speedup = offers.isEmpty() ? 1 : usualNanos / bestNanos;
            return new TuneFile.Verdict(
                    bytes, offers.isEmpty() ? "" : offers.getFirst(), speedup >= MIN_SPEEDUP ? best : null, speedup);
        }
    }

    private final Registry registry;
    private final List<Rule> earlier;
    private final Model model;
    private final TrialShape shape;
    private final StringBuilder csv;
    private final AlgorithmTrials trials;

    // The team that ran last, and the algorithm that it was made to use. A large one is too big to keep several.
    private @Nullable SimulatedTeam team;
    private String used = "";

    /** {@code earlier} are the rules for other teams, which this one's subgroups may match. */
    SimulatedRace(Registry registry, List<Rule> earlier, Model model, TrialShape shape, StringBuilder csv) {
        this.registry = registry;
        this.earlier = earlier;
        this.model = model;
        this.shape = shape;
        this.csv = csv;
        this.trials = new AlgorithmTrials(registry, SimulatedTeam.groupOf(model, shape.pes(), shape.hosts()));
    }

    /** {@code name} is the collective's in the table of measurements. */
    List<TuneFile.Verdict> run(Collective kind, String name, List<Long> sizes) {
        List<Heat> all = sizes.stream()
                .map(bytes -> new Heat(bytes, trials.offers(kind, bytes)))
                .toList();
        List<Heat> contested =
                all.stream().filter(heat -> heat.offers.size() > 1).toList();
        for (Heat heat : contested) {
            String usual = heat.offers.getFirst();
            SimulatedTeam.Timing one = time(usual, kind, heat, 1);
            heat.calls = Math.clamp(MAX_EVENTS / Math.max(1, one.events()), 1, MAX_CALLS);
            record(usual, name, heat, heat.calls == 1 ? one : time(usual, kind, heat, heat.calls));
        }
        for (String rival : contested.stream()
                .flatMap(heat -> heat.offers.stream())
                .distinct()
                .toList()) {
            contested.stream()
                    .filter(heat -> heat.offers.indexOf(rival) > 0)
                    .forEach(heat -> record(rival, name, heat, time(rival, kind, heat, heat.calls)));
        }
        return all.stream().map(Heat::verdict).toList();
    }

    private void record(String algorithm, String name, Heat heat, SimulatedTeam.Timing timing) {
        boolean isDefault = algorithm.equals(heat.offers.getFirst());
        if (isDefault) {
            heat.usualNanos = timing.nanos();
        }
        if (timing.nanos() < heat.bestNanos) {
            heat.bestNanos = timing.nanos();
            heat.best = algorithm;
        }
        csv.append("%s,host,%d,%d,%d,%s,%b,"
                        .formatted(name, heat.bytes, shape.pes(), shape.hosts(), Csv.text(algorithm), isDefault))
                .append(
                        Double.isInfinite(timing.nanos())
                                ? "given_up,,,\n"
                                : String.format(
                                        Locale.ROOT,
                                        "simulated,%.1f,%.3f,%.1f\n",
                                        timing.nanos(),
                                        heat.usualNanos / timing.nanos(),
                                        timing.messages()));
    }

    private SimulatedTeam.Timing time(String algorithm, Collective kind, Heat heat, int calls) {
        try {
            if (team == null || !used.equals(algorithm)) {
                close();
                List<Rule> rules = Stream.concat(trials.rules(algorithm).stream(), earlier.stream())
                        .toList();
                team = new SimulatedTeam(registry, rules, model, shape.pes(), shape.hosts());
                used = algorithm;
            }
            SimulatedTeam.Timing timing = team.time(kind, heat.bytes, calls, MAX_SLOWDOWN * heat.bestNanos);
            if (Double.isInfinite(timing.nanos())) {
                close();
            }
            return timing;
        } catch (ShmemException e) {
            throw new ShmemException(
                    algorithm + " failed in a simulated " + kind + " of " + ByteSizes.format(heat.bytes) + ", with "
                            + shape + ": " + e.getMessage(),
                    e);
        }
    }

    @Override
    public void close() {
        if (team != null) {
            team.close();
            team = null;
        }
    }
}
