package org.oshmem.runtime.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.util.Log;
import org.oshmem.runtime.util.Members;
import org.oshmem.spi.Event;
import org.oshmem.spi.Monitor;

/**
 * The monitor that {@code shmem_base_stats} turns on. It sums the calls, bytes and time of each operation and
 * algorithm, and PE 0 logs the totals of all PEs as a table.
 */
final class Statistics implements Monitor {
    /** The most text that a PE sends in one all-gather. If it has more rows, they take several rounds. */
    private static final int MAX_TEXT = 4000;

    private static final class Sums {
        final LongAdder calls = new LongAdder();
        final LongAdder bytes = new LongAdder();
        final LongAdder nanos = new LongAdder();
    }

    private record Row(long calls, long bytes, long nanos, long mostNanos, int slowestPe) {
        Row plus(Row other) {
            Row slower = other.mostNanos > mostNanos ? other : this;
            return new Row(
                    calls + other.calls, bytes + other.bytes, nanos + other.nanos, slower.mostNanos, slower.slowestPe);
        }
    }

    /** The sums by the name of the call, and then by the name of the algorithm. */
    private final Map<String, Map<String, Sums>> sums = new ConcurrentHashMap<>();

    @Override
    public void observe(Event event) {
        Sums counters = sums.computeIfAbsent(event.name(), _ -> new ConcurrentHashMap<>())
                .computeIfAbsent(event.algorithm(), _ -> new Sums());
        counters.calls.increment();
        counters.bytes.add(event.bytes());
        counters.nanos.add(event.endNanos() - event.startNanos());
    }

    /** Sends every PE's rows to PE 0, which logs the table. Collective. */
    void log(SetupGather world) {
        Deque<String> lines = new ArrayDeque<>();
        sums.forEach((call, algorithms) -> algorithms.forEach(
                (algorithm, counters) -> lines.add(counters.calls + " " + counters.bytes + " " + counters.nanos + " "
                        + "%-15s %.80s".formatted(call, algorithm).replaceAll("[^ -~]", "?") + "\n")));
        boolean isPeZero = world.members().myPe() == 0;
        int[] wanted = Members.strided(0, 1, isPeZero ? world.members().size() : 0);
        Map<String, Row> rows = new TreeMap<>();
        while (world.anyOf(!lines.isEmpty())) {
            StringBuilder text = new StringBuilder();
            while (!lines.isEmpty() && text.length() + lines.getFirst().length() <= MAX_TEXT) {
                text.append(lines.removeFirst());
            }
            world.gatherFrom(wanted, text.toString().getBytes(UTF_8))
                    .forEach((pe, theirs) -> new String(theirs, UTF_8).lines().forEach(line -> add(rows, pe, line)));
        }
        if (isPeZero) {
            Log.info(table(rows, wanted.length));
        }
    }

    private static void add(Map<String, Row> rows, int pe, String line) {
        String[] fields = line.split(" ", 4);
        long nanos = Long.parseLong(fields[2]);
        rows.merge(
                fields[3], new Row(Long.parseLong(fields[0]), Long.parseLong(fields[1]), nanos, nanos, pe), Row::plus);
    }

    private static String table(Map<String, Row> rows, int nPes) {
        StringBuilder table = new StringBuilder("Statistics, summed over " + nPes + " PEs:\n");
        String heading = "%-15s %-26s".formatted("call", "algorithm");
        // An algorithm's name may go on with its parameters.
        int width = rows.keySet().stream().mapToInt(String::length).reduce(heading.length(), Math::max);
        table.append(padded(heading, width))
                .append(" %12s %16s %11s %11s  %s".formatted("calls", "bytes", "ms", "us a call", "longest in it"));
        rows.forEach((name, row) -> table.append(String.format(
                Locale.ROOT,
                "\n%s %12d %16d %11.3f %11.3f  PE %d",
                padded(name, width),
                row.calls,
                row.bytes,
                row.nanos / 1e6,
                row.nanos / 1e3 / row.calls,
                row.slowestPe)));
        return table.toString();
    }

    private static String padded(String text, int width) {
        return text + " ".repeat(width - text.length());
    }
}
