package org.oshmem.tools.bench;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.oshmem.ShmemException;
import org.oshmem.runtime.mca.Spelling;

/** Which PEs of a job are on which host, and so which sub-teams it can have. */
public final class JobLayout {
    private static final String WORLD = "world";
    private static final Pattern TEAM = Pattern.compile("(?:([0-9]{1,9})[xX])?([0-9]{1,9})");

    // These two bound the time of a default run.
    private static final int SIZES_ON_ONE_HOST = 5;
    private static final int SIZES_IN_A_SERIES = 3;

    private final int nPes;

    /** Each host's PEs, the fullest host first. */
    private final List<List<Integer>> hosts;

    public JobLayout(int[] hostOfPe) {
        Map<Integer, List<Integer>> byHost = new LinkedHashMap<>();
        for (int pe = 0; pe < hostOfPe.length; pe++) {
            byHost.computeIfAbsent(hostOfPe[pe], _ -> new ArrayList<>()).add(pe);
        }
        this.nPes = hostOfPe.length;
        this.hosts = byHost.values().stream()
                .sorted(Comparator.comparingInt(pes -> -pes.size()))
                .toList();
    }

    /** Checks a word of {@code --teams} as far as can be done before the job starts. */
    static void check(String word, int nPes) {
        if (word.strip().equals(WORLD)) {
            return;
        }
        Matcher team = match(word);
        long pes = Long.parseLong(team.group(2)) * (team.group(1) == null ? 1 : Long.parseLong(team.group(1)));
        if (pes < 2 || pes > nPes) {
            throw new IllegalArgumentException(
                    "--teams " + word + ": a team must have from 2 members to the job's " + nPes + ".");
        }
    }

    private static Matcher match(String word) {
        Matcher team = TEAM.matcher(word.strip());
        if (!team.matches()) {
            throw new IllegalArgumentException("--teams: " + Spelling.quote(word)
                    + " is not a number of members, hosts times members such as 4x2, or " + WORLD + ".");
        }
        return team;
    }

    public TrialShape world() {
        return new TrialShape(
                nPes, hosts.size(), hosts.getFirst().size() == hosts.getLast().size());
    }

    /** The shapes that the checked words of {@code --teams} name, or the usual ones if there are none. */
    public List<TrialShape> shapes(List<String> words) {
        return (words.isEmpty() ? usual().stream() : words.stream().map(this::named))
                .distinct()
                .toList();
    }

    /** The world, and what splits usually make of it: parts of a host, a PE from each host, and whole hosts. */
    private List<TrialShape> usual() {
        List<TrialShape> shapes = new ArrayList<>(List.of(world()));
        int count = hosts.size() == 1 ? SIZES_ON_ONE_HOST : SIZES_IN_A_SERIES;
        TrialShape.ladder(hosts.getFirst().size(), count).forEach(pes -> shapes.add(TrialShape.of(1, pes)));
        if (hosts.size() > 1) {
            for (int perHost : List.of(1, hosts.get(1).size())) {
                TrialShape.ladder(hostsWith(perHost), count).forEach(some -> shapes.add(TrialShape.of(some, perHost)));
            }
        }
        return shapes;
    }

    private int hostsWith(int pes) {
        return (int) hosts.stream().filter(host -> host.size() >= pes).count();
    }

    private TrialShape named(String word) {
        if (word.strip().equals(WORLD)) {
            return world();
        }
        Matcher team = match(word);
        int pes = Integer.parseInt(team.group(2));
        if (team.group(1) != null) {
            int wanted = Integer.parseInt(team.group(1));
            if (hostsWith(pes) < wanted) {
                throw new ShmemException("--teams %s: %d of the job's %d hosts have %d or more PEs."
                        .formatted(word, hostsWith(pes), hosts.size(), pes));
            }
            return TrialShape.of(wanted, pes);
        }
        if (pes == nPes) {
            return world();
        }
        return IntStream.rangeClosed(1, hosts.size())
                .filter(some -> pes % some == 0 && hostsWith(pes / some) >= some)
                .mapToObj(some -> TrialShape.of(some, pes / some))
                .findFirst()
                .orElseThrow(() -> new ShmemException(
                        "--teams %s: so many members cannot be spread evenly over any of the job's %d hosts, which have up to %d PEs."
                                .formatted(word, hosts.size(), hosts.getFirst().size())));
    }

    /** Disjoint teams of that shape, until the PEs that are left make no more. */
    List<List<Integer>> teams(TrialShape shape) {
        if (shape.equals(world())) {
            return List.of(IntStream.range(0, nPes).boxed().toList());
        }
        List<Deque<Integer>> free =
                hosts.stream().<Deque<Integer>>map(ArrayDeque::new).toList();
        List<List<Integer>> teams = new ArrayList<>();
        while (true) {
            List<Deque<Integer>> chosen = free.stream()
                    .filter(host -> host.size() >= shape.perHost())
                    .limit(shape.hosts())
                    .toList();
            if (chosen.size() < shape.hosts()) {
                return teams;
            }
            List<Integer> team = new ArrayList<>();
            for (Deque<Integer> host : chosen) {
                for (int i = 0; i < shape.perHost(); i++) {
                    team.add(host.removeFirst());
                }
            }
            teams.add(team);
        }
    }
}
