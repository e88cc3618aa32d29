package org.oshmem.tools.bench;

import static java.util.stream.Collectors.joining;

import java.io.Console;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * What {@code oshmem tune} measures, and where it writes.
 *
 * @param onTerminal whether the progress bar may redraw itself
 */
public record TunePlan(boolean device, boolean onTerminal, List<Long> sizes, List<String> cases, Path output) {
    private static final List<Long> SIZES =
            List.of(8L, 64L, 256L, 1L << 10, 4L << 10, 16L << 10, 64L << 10, 256L << 10, 1L << 20, 4L << 20);

    /** Default sizes are skipped if a PE's all-to-all array would be larger than this. */
    private static final long MAX_TOTAL_BYTES = 16 << 20;

    /** Checks the command line, and throws {@link IllegalArgumentException} with a message for the user. */
    @SuppressWarnings("SystemConsoleNull") // in JDK 25 it is null again when there is no terminal
    public static TunePlan of(boolean device, String sizes, List<String> cases, Path output, int nPes) {
        if (nPes < 2) {
            throw new IllegalArgumentException("tune needs at least 2 PEs.");
        }
        List<Long> usual = SIZES.stream()
                .filter(size -> !sizes.isEmpty() || size * nPes <= MAX_TOTAL_BYTES)
                .toList();
        Console console = System.console();
        return new TunePlan(
                device,
                console != null && console.isTerminal(),
                BenchPlan.parseSizes(sizes, usual).stream().sorted().distinct().toList(),
                BenchPlan.parseCases(cases.stream().map(TeamCases::canonical).toList(), TeamCases.names()),
                output.toAbsolutePath());
    }

    public List<String> toArguments() {
        return List.of(
                "" + device,
                "" + onTerminal,
                sizes.stream().map(String::valueOf).collect(joining(",")),
                String.join(",", cases),
                output.toString());
    }

    static TunePlan parse(String[] args) {
        return new TunePlan(
                Boolean.parseBoolean(args[0]),
                Boolean.parseBoolean(args[1]),
                Stream.of(args[2].split(",", -1)).map(Long::valueOf).toList(),
                List.of(args[3].split(",", -1)),
                Path.of(args[4]));
    }
}
