package org.oshmem.tools.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.oshmem.Codec;
import org.oshmem.Shmem;
import org.oshmem.ValueTeam;
import org.oshmem.runtime.Placement;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.spi.Collective;

/** The program that each PE of {@code oshmem tune} runs: it goes through the teams, collectives and sizes. */
public final class TuneProgram {
    private static final int BAR_WIDTH = 30;

    private final Race.Track track;
    private final TunePlan plan;
    private final JobLayout layout;
    private final List<TrialShape> shapes;
    private final Map<Collective, Case> kinds;
    private final ValueTeam<String> everyone;
    private final TuneCsv csv;
    private final TuneJudge judge;
    private final Map<Collective, Map<TrialShape, List<TuneFile.Verdict>>> verdicts = new LinkedHashMap<>();
    private final int total;
    private int done;

    private TuneProgram(Shmem shmem, TunePlan plan) {
        this.track = new Race.Track(shmem, plan.device());
        this.plan = plan;
        this.layout = new JobLayout(Placement.hostsOf(shmem.world()));
        this.shapes = layout.shapes(plan.teams());
        this.kinds = TeamCases.named(plan.cases(), plan.device());
        this.everyone = shmem.world().values(Codec.STRING);
        this.csv = new TuneCsv(track.space);
        this.judge = new TuneJudge(track, csv);
        this.total = shapes.size()
                * kinds.values().stream()
                        .mapToInt(kind ->
                                kind.sizesAmong(plan.sizesFor(shmem.nPes())).size())
                        .sum();
    }

    public static void main(String[] args) {
        Shmem.run(shmem -> new TuneProgram(shmem, TunePlan.parse(args)).tune());
    }

    private void tune() {
        if (track.shmem.myPe() == 0) {
            plan.checkWritable(); // under mpirun, only this PE's host need have the folders
        }
        shapes.forEach(this::measure);
        showProgress("done");
        if (track.shmem.myPe() == 0) {
            write();
        }
    }

    /** Divides the job into as many teams of that shape as it holds. They run at once, as a program's sub-teams do. */
    private void measure(TrialShape shape) {
        List<List<Integer>> teams = layout.teams(shape);
        int me = track.shmem.myPe();
        int color = teams.stream()
                .filter(team -> team.contains(me))
                .mapToInt(List::getFirst)
                .findFirst()
                .orElse(-1);
        try (TrialTeam own = track.shmem
                .world()
                .split(color, me)
                .map(team -> new TrialTeam(team, track.space))
                .orElse(null)) {
            kinds.forEach((collective, kind) -> verdicts.computeIfAbsent(collective, _ -> new LinkedHashMap<>())
                    .put(shape, measure(shape, own, teams.getFirst().getFirst(), collective, kind)));
        }
    }

    private List<TuneFile.Verdict> measure(
            TrialShape shape, @Nullable TrialTeam own, int speaker, Collective collective, Case kind) {
        List<TuneFile.Verdict> found = new ArrayList<>();
        for (long bytes : kind.sizesAmong(plan.sizesFor(track.shmem.nPes()))) {
            if (plan.onTerminal() || found.isEmpty()) {
                showProgress(collective + (plan.onTerminal() ? " " + ByteSizes.format(bytes) : "") + ", " + shape);
            }
            // Teams of one shape can be offered different algorithms, as when only some map each other's GPUs. All
            // PEs must take the same steps, so a team that is unlike the speaker's sits the race out.
            List<String> mine = own == null ? List.of() : own.trials.offers(collective, bytes);
            List<String> offers =
                    everyone.broadcast(String.join("\n", mine), speaker).lines().toList();
            found.add(judge.judge(shape, mine.equals(offers) ? own : null, kind, bytes, offers));
            done++;
        }
        return found;
    }

    private void write() {
        TuneFile file = new TuneFile(track.space, layout.world(), shapes);
        verdicts.forEach(file::add);
        plan.write(file, track.tuning.registry().parameters(), csv.text());
    }

    /**
     * The launcher forwards only whole lines, so on a terminal each update moves the cursor up and overwrites the last.
     */
    private void showProgress(String what) {
        if (track.shmem.myPe() == 0) {
            int filled = BAR_WIDTH * done / Math.max(1, total);
            System.err.printf(
                    "%s[%s%s] %3d%% %s%n",
                    plan.onTerminal() && done != 0 ? "\033[A\033[K" : "",
                    "#".repeat(filled),
                    "-".repeat(BAR_WIDTH - filled),
                    100 * done / Math.max(1, total),
                    what);
        }
    }
}
