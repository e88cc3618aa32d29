package org.oshmem.tools.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.runtime.mca.Framework;
import org.oshmem.runtime.mca.Parameter;
import org.oshmem.runtime.mca.Rule;
import org.oshmem.runtime.mca.Setting;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.spi.Collective;

/** The text that {@code oshmem tune} writes. */
public final class TuneFile {
    /** The outcome at one size. {@code better} is null if the default stays. */
    public record Verdict(
            long bytes, String usual, @Nullable String better, double speedup) {}

    /** An algorithm that won on all these teams, at the measured sizes with indexes {@code first} to {@code last}. */
    private record Win(String algorithm, List<TrialShape> teams, int first, int last) {}

    private static final Pattern PLAIN_VALUE = Pattern.compile("[^\"\\p{Cntrl}]*");

    /** The parameters that make a machine seem other than it is. All are numbers. */
    private static final Pattern PRETENCE =
            Pattern.compile("shmem_base_pretend_.*|spml_(chaos|cuda)_hosts|spml_chaos_message_cost");

    private final MemorySpace space;
    private final TrialShape world;
    private final List<TrialShape> teams;
    private final StringBuilder body = new StringBuilder();
    private final List<String> rules = new ArrayList<>();

    /** Comments that describe the model, or nothing if the times were measured. */
    private String model = "";

    public TuneFile(MemorySpace space, TrialShape world, List<TrialShape> teams) {
        this.space = space;
        this.world = world;
        this.teams = teams;
    }

    /** As they follow the parameter's name. */
    public List<String> rules() {
        return rules;
    }

    /** Before any rules are added. */
    public void markAsSimulated(String modelComments) {
        model = modelComments;
    }

    /** Adds the rules for one collective. Each team has verdicts for the same sizes, in increasing order. */
    public void add(Collective collective, Map<TrialShape, List<Verdict>> verdicts) {
        body.append('\n');
        List<Win> wins = wins(verdicts);
        for (Win win : wins) {
            for (TrialShape team : win.teams) {
                String gains = requireNonNull(verdicts.get(team)).subList(win.first, win.last + 1).stream()
                        .map(TuneFile::gain)
                        .collect(joining(", "));
                body.append(model.isEmpty() ? "# " : "# Simulated: ")
                        .append(win.teams.size() > 1 ? team + ": " : "")
                        .append(gains)
                        .append('\n');
            }
            List<Verdict> sizes = requireNonNull(verdicts.get(win.teams.getFirst()));
            String bytes = sizes.get(win.first).bytes() == 0
                    ? ""
                    : " bytes=" + start(sizes, win.first) + "-" + size(end(sizes, win.last));
            rules.add("%s space=%s%s %s use=%s"
                    .formatted(
                            collective,
                            space,
                            bytes,
                            win.teams.getFirst().fieldsUpTo(win.teams.getLast()),
                            win.algorithm));
            body.append(Rule.PARAMETER + " = " + rules.getLast() + "\n");
        }
        if (wins.isEmpty()) {
            body.append("# ").append(collective).append(": nothing beats the default.\n");
        }
    }

    /** Divides the verdicts that replace the default into rectangles of neighbouring teams and sizes. */
    private static List<Win> wins(Map<TrialShape, List<Verdict>> verdicts) {
        List<TrialShape> teams =
                verdicts.keySet().stream().sorted(TrialShape.ORDER).toList();
        List<List<Verdict>> table =
                teams.stream().map(team -> requireNonNull(verdicts.get(team))).toList();
        List<Win> wins = new ArrayList<>();
        for (int size = 0; size < table.getFirst().size(); size++) {
            for (int first = 0, end; first < teams.size(); first = end) {
                String better = table.get(first).get(size).better();
                end = first + 1;
                while (end < teams.size()
                        && teams.get(end - 1).vouchesUpTo(teams.get(end))
                        && Objects.equals(table.get(end).get(size).better(), better)) {
                    end++;
                }
                if (better != null) {
                    addOrWiden(wins, new Win(better, teams.subList(first, end), size, size));
                }
            }
        }
        wins.sort(Comparator.comparing(win -> win.teams.getFirst(), TrialShape.ORDER));
        return wins;
    }

    private static void addOrWiden(List<Win> wins, Win next) {
        for (int i = 0; i < wins.size(); i++) {
            Win win = wins.get(i);
            if (win.last + 1 == next.first && win.algorithm.equals(next.algorithm) && win.teams.equals(next.teams)) {
                wins.set(i, new Win(win.algorithm, win.teams, win.first, next.last));
                return;
            }
        }
        wins.add(next);
    }

    private static String gain(Verdict verdict) {
        return String.format(
                Locale.ROOT,
                "%.2f times as fast as %s%s",
                verdict.speedup(),
                verdict.usual(),
                verdict.bytes() == 0 ? "" : " at " + ByteSizes.format(verdict.bytes()));
    }

    private static long start(List<Verdict> verdicts, int at) {
        long bytes = verdicts.get(at).bytes();
        return at > 0 ? end(verdicts, at - 1) + 1 : bytes <= Double.BYTES ? 0 : bytes / 2 + 1;
    }

    /** A verdict holds until about half-way (on a log scale) to the next size, and the last one to twice its size. */
    private static long end(List<Verdict> verdicts, int at) {
        long bytes = verdicts.get(at).bytes();
        if (at + 1 == verdicts.size()) {
            return 2 * bytes;
        }
        return Math.max(bytes, Long.highestOneBit((long)
                Math.sqrt((double) bytes * verdicts.get(at + 1).bytes())));
    }

    private static String size(long bytes) {
        return bytes % (1 << 20) == 0 ? (bytes >> 20) + "m" : bytes % 1024 == 0 ? (bytes >> 10) + "k" : "" + bytes;
    }

    /** Replaces the file, and tells the user. */
    public void write(Path output, List<Parameter> parameters) {
        WholeFile.write(output, text(parameters));
        System.out.println(output + " has " + rules.size() + (model.isEmpty() ? "" : " simulated")
                + (rules.size() == 1 ? " rule" : " rules")
                + (rules.size() <= Rule.MAX_RULES
                        ? "; give it to --tune."
                        : ", but a job takes at most " + Rule.MAX_RULES + "; delete some before you use it."));
    }

    /** The whole file. It repeats the user's scoll settings, because the rules are valid only with those. */
    String text(List<Parameter> parameters) {
        // By this line, the reader finds the parts of files that have been joined, and knows to check them.
        StringBuilder text = new StringBuilder(
                "# Written by oshmem tune for " + world + ". Give it to --tune, and keep this line.\n");
        if (!model.isEmpty()) {
            text.append("# Its rules are SIMULATED, and not measured. The model was:\n")
                    .append(model);
        }
        if (!teams.equals(List.of(world))) {
            text.append(teams.stream()
                    .map(TrialShape::toString)
                    .collect(joining("; ", model.isEmpty() ? "# Teams measured: " : "# Teams simulated: ", ".\n")));
        }
        for (Parameter parameter : parameters) {
            Setting setting = parameter.setting();
            if (setting != null && PRETENCE.matcher(parameter.name()).matches()) {
                text.append("# The machine was pretended: " + parameter.name() + " was " + parameter.value() + ".\n");
            }
            if (setting != null
                    && parameter.framework().equals(Framework.SCOLL.name())
                    && !parameter.name().equals(Rule.PARAMETER)) {
                text.append(
                        PLAIN_VALUE.matcher(setting.text()).matches()
                                ? parameter.name() + " = \"" + setting.text() + "\"\n"
                                : "# " + parameter.name() + " was set too, to a value that a file cannot hold.\n");
            }
        }
        return text.append(body).toString();
    }
}
