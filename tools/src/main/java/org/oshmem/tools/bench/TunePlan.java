package org.oshmem.tools.bench;

import static java.util.stream.Collectors.joining;

import java.io.Console;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.mca.Parameter;
import org.oshmem.runtime.util.Kinds;
import org.oshmem.spi.Collective;

/**
 * What {@code oshmem tune} measures, and where it writes.
 *
 * @param onTerminal whether the progress bar may redraw itself
 * @param areUsualSizes whether the user has named none
 * @param teams the words of {@code --teams}; none for the usual teams
 * @param csv where the measurements go, if they are kept
 */
public record TunePlan(
        boolean device,
        boolean onTerminal,
        List<Long> sizes,
        boolean areUsualSizes,
        List<String> teams,
        List<String> cases,
        Path output,
        @Nullable Path csv) {
    private static final List<Long> SIZES =
            List.of(8L, 64L, 256L, 1L << 10, 4L << 10, 16L << 10, 64L << 10, 256L << 10, 1L << 20, 4L << 20);

    /** Default sizes are skipped if a PE's all-to-all array would be larger than this. */
    private static final long MAX_TOTAL_BYTES = 16 << 20;

    /** Checks the command line, and throws {@link IllegalArgumentException} with a message for the user. */
    @SuppressWarnings("SystemConsoleNull") // in JDK 25 it is null again when there is no terminal
    public static TunePlan of(
            boolean device,
            String sizes,
            List<String> teams,
            List<String> cases,
            Path output,
            @Nullable Path csv,
            int nPes) {
        if (nPes < 2) {
            throw new IllegalArgumentException("tune needs at least 2 PEs.");
        }
        teams.forEach(word -> JobLayout.check(word, nPes));
        // The --csv of bench takes no file, so a collective may have been taken for one.
        if (csv != null
                && (csv.toString().equals("all") || TeamCases.names().contains(TeamCases.canonical(csv.toString())))) {
            throw new IllegalArgumentException("--csv needs a file, as in --csv times.csv " + csv + ".");
        }
        if (csv != null && WholeFile.isSame(csv, output)) {
            throw new IllegalArgumentException("--csv and --output name the same file.");
        }

        Console console = System.console();
        return new TunePlan(
                device,
                console != null && console.isTerminal(),
                BenchPlan.parseSizes(sizes, SIZES).stream().sorted().distinct().toList(),
                sizes.isEmpty(),
                teams,
                BenchPlan.parseCases(cases.stream().map(TeamCases::canonical).toList(), TeamCases.names()),
                output.toAbsolutePath(),
                csv == null ? null : csv.toAbsolutePath());
    }

    /** The sizes to measure in a job of so many PEs. */
    List<Long> sizesFor(int nPes) {
        return sizes.stream()
                .filter(size -> !areUsualSizes || size * nPes <= MAX_TOTAL_BYTES)
                .toList();
    }

    /** The sizes to simulate. Only a collective that has a block for each member leaves out the usual large ones. */
    public List<Long> sizesOf(Collective kind, int nPes) {
        return kind == Collective.BARRIER
                ? List.of(0L)
                : sizesFor(Math.max(Kinds.destBlocks(kind, nPes), Kinds.sourceBlocks(kind, nPes)));
    }

    /** With the name of each one's case. */
    public Map<Collective, String> collectives() {
        Map<Collective, String> names = new LinkedHashMap<>();
        TeamCases.named(cases, device).forEach((collective, kind) -> names.put(collective, kind.name()));
        return names;
    }

    /** Writes the rules, and the measurements if they are kept. Those are not lost if the rules cannot be written. */
    public void write(TuneFile rules, List<Parameter> parameters, String measurements) {
        try {
            rules.write(output, parameters);
        } finally {
            if (csv != null) {
                WholeFile.write(csv, measurements);
            }
        }
    }

    /** Throws now if a file could not be written at the end. */
    public void checkWritable() {
        WholeFile.checkWritable(output);
        if (csv != null) {
            WholeFile.checkWritable(csv);
        }
    }

    public List<String> toArguments() {
        return List.of(
                "" + device,
                "" + onTerminal,
                sizes.stream().map(String::valueOf).collect(joining(",")),
                String.join(",", cases),
                output.toString(),
                String.join(",", teams),
                csv == null ? "" : csv.toString(),
                "" + areUsualSizes);
    }

    public static TunePlan parse(String[] args) {
        return new TunePlan(
                Boolean.parseBoolean(args[0]),
                Boolean.parseBoolean(args[1]),
                Stream.of(args[2].split(",", -1)).map(Long::valueOf).toList(),
                Boolean.parseBoolean(args[7]),
                args[5].isEmpty() ? List.of() : List.of(args[5].split(",", -1)),
                List.of(args[3].split(",", -1)),
                Path.of(args[4]),
                args[6].isEmpty() ? null : Path.of(args[6]));
    }
}
