package org.oshmem.tools.bench;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.oshmem.runtime.mca.Spelling;

/** What {@code warp_reduce} runs. {@code types} and {@code ops} are comma-separated lists, or "all". */
public record WarpPlan(String types, String ops, int warps) {
    private static final int MAX_WARPS = 1024;

    /** Throws {@link IllegalArgumentException} with a message for the user. */
    public WarpPlan {
        if (warps < 1 || warps > MAX_WARPS) {
            throw new IllegalArgumentException("--warps is " + warps + "; it must be from 1 to " + MAX_WARPS + ".");
        }
        List<Reduction> pairs = pairs(types, ops);
        List<Reduction> missing = pairs.stream().filter(pair -> !pair.exists()).toList();
        if (missing.size() == pairs.size() || !(missing.isEmpty() || isAll(types) || isAll(ops))) {
            throw new IllegalArgumentException("there is no reduction " + missing.getFirst()
                    + "; bitwise operations take integers, and complex_prod takes the other types.");
        }
    }

    private static boolean isAll(String list) {
        return list.strip().equalsIgnoreCase("all");
    }

    private static List<Reduction> pairs(String types, String ops) {
        List<String> chosenOps = chosen("--ops", ops, Reduction.OPS);
        return chosen("--types", types, Reduction.TYPES).stream()
                .flatMap(type -> chosenOps.stream().map(op -> new Reduction(type, op)))
                .toList();
    }

    private static List<String> chosen(String option, String list, List<String> known) {
        List<String> names = isAll(list)
                ? known
                : Stream.of(list.split(",", -1))
                        .map(name -> name.strip().toLowerCase(Locale.ROOT))
                        .toList();
        for (String name : names) {
            if (!known.contains(name)) {
                throw new IllegalArgumentException(option + ": \"" + name + "\" is not one of "
                        + String.join(", ", known) + Spelling.suggestion(name, known));
            }
        }
        return names;
    }

    Stream<Case> cases() {
        return pairs(types, ops).stream().filter(Reduction::exists).map(pair -> KernelCases.warpReduce(pair, warps));
    }
}
