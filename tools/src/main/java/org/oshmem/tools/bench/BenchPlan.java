package org.oshmem.tools.bench;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.oshmem.mca.Param;
import org.oshmem.runtime.mca.Spelling;

/**
 * Which rows to measure and how to print them.
 *
 * @param compared the algorithms of {@code --compare}, or none
 */
public record BenchPlan(
        boolean device, boolean csv, List<Long> sizes, List<String> cases, List<String> compared, WarpPlan warps) {
    private static final Pattern ALGORITHM =
            Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_./-]*( +[A-Za-z0-9_]+=[A-Za-z0-9]+)*");
    private static final List<Long> HOST_SIZES = List.of(8L, 1L << 10, 64L << 10, 1L << 20, 16L << 20);
    private static final List<Long> DEVICE_SIZES = List.of(16L, 1L << 10, 64L << 10, 1L << 20, 16L << 20);
    private static final Param<Long> SIZE = Param.size("size", 8).range(0, 1 << 30);

    /** Checks the command line, and throws {@link IllegalArgumentException} with a message for the user. */
    public static BenchPlan of(
            boolean device,
            boolean csv,
            String sizes,
            List<String> cases,
            List<String> compared,
            WarpPlan warps,
            int nPes) {
        if (nPes < 2 && !device) {
            throw new IllegalArgumentException("bench needs at least 2 PEs.");
        }
        if (!compared.isEmpty()
                && (compared.size() < 2
                        || Set.copyOf(compared).size() < compared.size()
                        || !compared.stream().allMatch(ALGORITHM.asMatchPredicate()))) {
            throw new IllegalArgumentException(
                    "--compare takes two or more different algorithms, such as sm/mailbox,sm/direct; a parameter follows its algorithm, as in 'tree radix=2,tree radix=8'.");
        }
        List<String> known =
                compared.isEmpty() ? Case.all(device).stream().map(Case::name).toList() : TeamCases.names();
        return new BenchPlan(
                device,
                csv,
                parseSizes(sizes, device ? DEVICE_SIZES : HOST_SIZES),
                parseCases(
                        compared.isEmpty()
                                ? cases
                                : cases.stream().map(TeamCases::canonical).toList(),
                        known),
                compared,
                warps);
    }

    static List<String> parseCases(List<String> cases, List<String> known) {
        for (String name : cases) {
            if (!known.contains(name) && !name.equals("all")) {
                throw new IllegalArgumentException("the case \"" + name + "\" is not one of " + String.join(", ", known)
                        + Spelling.suggestion(name, known));
            }
        }
        return cases.isEmpty() || cases.contains("all") ? known : cases;
    }

    List<Case> selected() {
        return Case.all(device).stream()
                .filter(kind -> cases.contains(kind.name()))
                .flatMap(kind -> kind.name().equals(KernelCases.WARP_REDUCE) ? warps.cases() : Stream.of(kind))
                .toList();
    }

    static List<Long> parseSizes(String text, List<Long> usual) {
        if (text.isEmpty()) {
            return usual;
        }
        String[] range = text.split(":", 2);
        List<Long> sizes;
        if (range.length == 2) {
            long min = size(range[0]);
            long max = size(range[1]);
            sizes = usual.stream().filter(size -> min <= size && size <= max).toList();
        } else {
            sizes = Stream.of(text.split(",", -1)).map(BenchPlan::size).toList();
        }
        if (sizes.isEmpty()) {
            throw new IllegalArgumentException(
                    "--sizes " + text + " holds none of the usual sizes " + usual + "; list others with commas.");
        }
        if (sizes.stream().anyMatch(size -> size == 0 || size % Double.BYTES != 0)) {
            throw new IllegalArgumentException(
                    "--sizes " + text + ": the data are doubles, so each size must be a positive multiple of 8.");
        }
        return sizes;
    }

    private static long size(String text) {
        try {
            return SIZE.parse(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("--sizes: \"" + text + "\" " + e.getMessage() + ".", e);
        }
    }

    public List<String> toArguments() {
        return List.of(
                "" + device,
                "" + csv,
                sizes.stream().map(String::valueOf).collect(joining(",")),
                String.join(",", cases),
                warps.types(),
                warps.ops(),
                "" + warps.warps(),
                String.join(",", compared));
    }

    static BenchPlan parse(String[] args) {
        return new BenchPlan(
                Boolean.parseBoolean(args[0]),
                Boolean.parseBoolean(args[1]),
                Stream.of(args[2].split(",", -1)).map(Long::valueOf).toList(),
                List.of(args[3].split(",", -1)),
                args[7].isEmpty() ? List.of() : List.of(args[7].split(",", -1)),
                new WarpPlan(args[4], args[5], Integer.parseInt(args[6])));
    }
}
