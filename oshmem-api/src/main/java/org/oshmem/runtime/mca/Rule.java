package org.oshmem.runtime.mca;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.mca.McaException;
import org.oshmem.mca.Param;
import org.oshmem.runtime.util.Kinds;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;

/**
 * A user's choice of algorithm for some calls, such as {@code alltoall bytes=0-4k pes=8 use=sm/mailbox}.
 *
 * @param collectives empty for all
 * @param space null for all
 * @param pesPerHost the most members that one host has
 * @param ops empty for all
 * @param types empty for all
 * @param use a component, an algorithm, or both with a slash between
 * @param parameters values for the algorithm's own parameters, by name
 */
public record Rule(
        List<Collective> collectives,
        @Nullable MemorySpace space,
        Range bytes,
        Range pes,
        Range hosts,
        Range pesPerHost,
        List<String> ops,
        List<String> types,
        String use,
        SortedMap<String, Integer> parameters,
        Setting setting) {
    /** The parameter that holds rules. */
    public static final String PARAMETER = "scoll_base_rule";

    public static final int MAX_RULES = 1024;

    static final List<String> KEYS = List.of("space", "bytes", "pes", "hosts", "pes_per_host", "op", "type", "use");
    private static final Pattern USE = Pattern.compile("[a-z0-9_.-]+(/[a-z0-9_.-]+)?");
    private static final Pattern BLANKS = Pattern.compile("\\s+");
    private static final Pattern BLANKS_AROUND_SIGNS = Pattern.compile(" ?([=,/-])(?: (?![a-z][a-z0-9_]* ?=))?");
    private static final Param<Long> NUMBER = Param.size("number", 0);

    /** Both ends are included. */
    public record Range(long min, long max) {
        static final Range ALL = new Range(0, Long.MAX_VALUE);

        public boolean contains(long value) {
            return min <= value && value <= max;
        }

        boolean isEmpty() {
            return min > max;
        }

        Range intersection(Range other) {
            long first = Math.max(min, other.min);
            long last = Math.min(max, other.max);
            return new Range(first, last);
        }

        boolean contains(Range other) {
            return min <= other.min && other.max <= max;
        }
    }

    /** Parses the rules of one setting, which are separated by semicolons. */
    public static List<Rule> parse(Setting setting) {
        return Stream.of(setting.text().split(";", -1))
                .filter(text -> !text.isBlank())
                .map(text -> parseOne(text, setting))
                .toList();
    }

    private static Rule parseOne(String text, Setting setting) {
        String plain =
                BLANKS.matcher(text.toLowerCase(Locale.ROOT)).replaceAll(" ").strip();
        List<Collective> collectives = new ArrayList<>();
        Map<String, String> fields = new HashMap<>();
        SortedMap<String, Integer> parameters = new TreeMap<>();
        for (String word : BLANKS_AROUND_SIGNS.matcher(plain).replaceAll("$1").split(" ", -1)) {
            String[] pair = word.split("=", 2);
            if (pair.length == 1) {
                Stream.of(word.split(",", -1)).forEach(name -> collectives.add(collective(name, setting)));
            } else if (!KEYS.contains(pair[0]) && !fields.containsKey("use")) {
                throw notOneOf(pair[0], KEYS, setting);
            } else if (fields.put(pair[0], pair[1]) != null) {
                throw setting.refused("a rule has " + pair[0] + "= twice; put a semicolon between two rules");
            } else if (!KEYS.contains(pair[0])) {
                parameters.put(pair[0], parameter(pair[0], pair[1], setting));
            }
        }
        String use = fields.getOrDefault("use", "");
        if (!USE.matcher(use).matches()) {
            throw setting.refused(Spelling.quote(text.strip()) + " needs use=COMPONENT/ALGORITHM, as in use=sm/direct");
        }
        return new Rule(
                List.copyOf(collectives),
                space(fields.get("space"), setting),
                range(fields, "bytes", setting),
                range(fields, "pes", setting),
                range(fields, "hosts", setting),
                range(fields, "pes_per_host", setting),
                names(fields.get("op"), Elements::opNames, setting),
                names(fields.get("type"), () -> Elements.TYPE_NAMES, setting),
                use,
                Collections.unmodifiableSortedMap(parameters),
                setting);
    }

    /** A key that follows {@code use=} is taken for a parameter, but may as well be a misspelt field. */
    private static int parameter(String key, String text, Setting setting) {
        try {
            return Math.toIntExact(NUMBER.parse(text));
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw setting.refused(Spelling.quote(key) + " is not one of " + String.join(", ", KEYS) + ", and "
                    + Spelling.quote(text) + " is not a number below 2g, as an algorithm's parameter would need"
                    + Spelling.suggestion(key, KEYS));
        }
    }

    private static List<String> names(@Nullable String text, Supplier<List<String>> known, Setting setting) {
        List<String> names = text == null ? List.of() : List.of(text.split(",", -1));
        for (String name : names) {
            if (!known.get().contains(name)) {
                throw notOneOf(name, known.get(), setting);
            }
        }
        return names;
    }

    private static Collective collective(String name, Setting setting) {
        List<String> names = Collective.all().stream().map(Object::toString).toList();
        // Also accept the names that MPI and the benchmarks use.
        String canonical = Map.of("allreduce", "reduce", "bcast", "broadcast").getOrDefault(name, name);
        if (!names.contains(canonical)) {
            throw notOneOf(name, names, setting);
        }
        return Collective.all().get(names.indexOf(canonical));
    }

    private static @Nullable MemorySpace space(@Nullable String name, Setting setting) {
        if (name == null) {
            return null;
        }
        return Stream.of(MemorySpace.HOST, MemorySpace.DEVICE)
                .filter(space -> space.toString().equals(name))
                .findFirst()
                .orElseThrow(() -> notOneOf(name, List.of("host", "device"), setting));
    }

    private static Range range(Map<String, String> fields, String key, Setting setting) {
        String text = fields.get(key);
        if (text == null) {
            return Range.ALL;
        }
        String[] ends = text.split("-", 2);
        String last = ends[ends.length - 1];
        String problem = "ends before it starts";
        try {
            boolean isOpen = ends.length == 2 && (last.isEmpty() || last.equals("inf"));
            Range range = new Range(NUMBER.parse(ends[0]), isOpen ? Long.MAX_VALUE : NUMBER.parse(last));
            if (range.min <= range.max) {
                return range;
            }
        } catch (IllegalArgumentException e) {
            problem = "is not a number or a range such as 8, 2-16, 0-4k or 1m-inf";
        }
        throw setting.refused(Spelling.quote(key + "=" + text) + " " + problem);
    }

    static McaException notOneOf(String typed, List<String> names, Setting setting) {
        return setting.refused(Spelling.quote(typed) + " is not one of " + String.join(", ", names)
                + Spelling.suggestion(typed, names));
    }

    /** Whether the rule applies to that collective in that memory space, for at least some sizes. */
    boolean covers(Collective collective, MemorySpace where) {
        return (collectives.isEmpty() || collectives.contains(collective))
                && (space == null || space == where)
                && (ops.isEmpty() || Kinds.reduces(collective))
                && (types.isEmpty() || collective != Collective.BARRIER);
    }

    boolean covers(TeamShape team) {
        return pes.contains(team.pes()) && hosts.contains(team.hosts()) && pesPerHost.contains(team.pesPerHost());
    }

    boolean coversAllElements() {
        return ops.isEmpty() && types.isEmpty();
    }

    boolean covers(Elements elements) {
        return (ops.isEmpty() || ops.contains(elements.opName()))
                && (types.isEmpty() || types.contains(elements.typeName()));
    }

    /** Whether the candidate has every parameter that the rule sets. */
    boolean fits(Candidate candidate) {
        return parameters.isEmpty()
                || candidate.parameters().stream()
                        .map(Candidate.Parameter::name)
                        .toList()
                        .containsAll(parameters.keySet());
    }

    /** The candidate with the rule's parameters. */
    Candidate apply(String component, Candidate candidate) {
        try {
            return parameters.isEmpty() ? candidate : candidate.with(parameters);
        } catch (IllegalArgumentException e) {
            throw setting.refused(
                    component + "/" + candidate.name() + " refuses" + describe(parameters) + ": " + e.getMessage());
        }
    }

    /** The values as they follow {@code use=}, each after a space. */
    static String describe(Map<String, Integer> values) {
        StringBuilder text = new StringBuilder();
        values.forEach(
                (name, value) -> text.append(' ').append(name).append('=').append(value));
        return text.toString();
    }

    /**
     * Whether the rule's {@code use=} names that algorithm. A component's name alone stands for all its algorithms
     * except those that are offered only on request.
     */
    public boolean names(String component, Candidate candidate) {
        return use.equalsIgnoreCase(component + "/" + candidate.name())
                || use.equalsIgnoreCase(candidate.name())
                || (use.equals(component) && !candidate.isOnRequest());
    }
}
