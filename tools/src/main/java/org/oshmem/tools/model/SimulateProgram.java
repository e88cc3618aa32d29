package org.oshmem.tools.model;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oshmem.MemorySpace;
import org.oshmem.jvm.MemoryHook;
import org.oshmem.runtime.mca.ModelParams;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.mca.Rule;
import org.oshmem.runtime.simulation.Model;
import org.oshmem.runtime.simulation.SimulatedTeam;
import org.oshmem.spi.Collective;
import org.oshmem.tools.bench.JobLayout;
import org.oshmem.tools.bench.TrialShape;
import org.oshmem.tools.bench.TuneFile;
import org.oshmem.tools.bench.TunePlan;

/** The program of {@code oshmem tune --simulate}. It is no PE, and needs a JVM of its own with the {@link #PROPERTIES}. */
public final class SimulateProgram {
    /** The members take turns, which is fastest on one carrier thread. */
    public static final Map<String, String> PROPERTIES =
            Map.of(MemoryHook.PROPERTY, "true", "jdk.virtualThreadScheduler.parallelism", "1");

    private final Registry registry = Registry.load();
    private final Model model = Model.of(registry.base());
    private final TunePlan plan;
    private final JobLayout layout;
    private final List<TrialShape> shapes;
    private final StringBuilder csv = new StringBuilder(SimulatedRace.CSV_HEADING);

    private SimulateProgram(int nPes, int hosts, TunePlan plan) {
        this.plan = plan;
        this.layout = layoutOf(nPes, hosts, model);
        this.shapes = shapes(layout, plan);
    }

    private static JobLayout layoutOf(int nPes, int hosts, Model model) {
        return new JobLayout(IntStream.range(0, nPes)
                .map(SimulatedTeam.groupOf(model, nPes, hosts)::hostOf)
                .toArray());
    }

    /** Those with one member on each host come first: larger teams' algorithms run on such subgroups, by these rules. */
    private static List<TrialShape> shapes(JobLayout layout, TunePlan plan) {
        return layout.shapes(plan.teams()).stream()
                .filter(shape -> shape.hosts() > 1)
                .sorted(Comparator.comparing(shape -> shape.pes() > shape.hosts()))
                .toList();
    }

    /** Checks the command line, and throws {@link IllegalArgumentException} with a message for the user. */
    public static List<String> arguments(int nPes, int hosts, TunePlan plan, Model model) {
        if (hosts < 2 || hosts > nPes) {
            throw new IllegalArgumentException("--simulate needs --hosts, from 2 to the " + nPes + " PEs.");
        }
        JobLayout layout = layoutOf(nPes, hosts, model);
        if (!plan.teams().isEmpty()
                && shapes(layout, plan).size() < layout.shapes(plan.teams()).size()) {
            throw new IllegalArgumentException("--simulate takes only --teams on several hosts; measure the others.");
        } else if (plan.collectives().keySet().stream().noneMatch(SimulatedTeam::canRun)) {
            throw new IllegalArgumentException("--simulate cannot run collect, alltoalls or alltoallv.");
        }
        return Stream.concat(Stream.of("" + nPes, "" + hosts), plan.toArguments().stream())
                .toList();
    }

    public static void main(String[] args) {
        TunePlan plan = TunePlan.parse(List.of(args).subList(2, args.length).toArray(String[]::new));
        new SimulateProgram(Integer.parseInt(args[0]), Integer.parseInt(args[1]), plan).simulate();
    }

    private void simulate() {
        Map<Collective, Map<TrialShape, List<TuneFile.Verdict>>> verdicts = new LinkedHashMap<>();
        List<Rule> found = new ArrayList<>();
        for (TrialShape shape : shapes) {
            TuneFile own = new TuneFile(MemorySpace.HOST, shape, List.of(shape));
            try (SimulatedRace race = new SimulatedRace(registry, List.copyOf(found), model, shape, csv)) {
                plan.collectives().forEach((kind, name) -> {
                    if (SimulatedTeam.canRun(kind)) {
                        System.err.println("Simulating " + kind + ", " + shape);
                        List<TuneFile.Verdict> bySize = race.run(
                                kind, name, plan.sizesOf(kind, layout.world().pes()));
                        verdicts.computeIfAbsent(kind, _ -> new LinkedHashMap<>())
                                .put(shape, bySize);
                        own.add(kind, Map.of(shape, bySize));
                    }
                });
            }
            own.rules().forEach(rule -> found.addAll(registry.parseRules(rule, "the simulation")));
        }
        TuneFile file = new TuneFile(MemorySpace.HOST, layout.world(), shapes);
        file.markAsSimulated(describeModel());
        verdicts.forEach(file::add);
        plan.write(file, registry.parameters(), csv.toString());
    }

    private String describeModel() {
        return Stream.of(ModelParams.HOST, ModelParams.NETWORK, ModelParams.RACKS)
                .limit(model.rackCount() > 1 ? 3 : 2)
                .map(level -> "#   %s: latency %d ns, gap %d ns, %d bytes a second\n"
                        .formatted(
                                level.level(),
                                registry.base().get(level.latency()),
                                registry.base().get(level.gap()),
                                registry.base().get(level.bandwidth())))
                .collect(joining());
    }
}
