package org.oshmem.tools.report;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** The sums over all PEs' totals. */
final class JobTotals {
    /** Further kinds of call are summed as one. */
    static final int MAX_KINDS = 200;

    private static final Kind OTHERS = new Kind("(all others)", "", "");

    record Kind(String call, String algorithm, String space) {}

    static final class Sums {
        double calls;
        double bytes;
        double nanos;
        double mostNanos;
        int longestPe;
    }

    final PeGroups groups;
    final Map<Kind, Sums> kinds = new LinkedHashMap<>();

    /**
     * Bytes sent outside collectives, by source group and then destination group. {@code collective} is indexed alike.
     */
    final double[][] direct;

    final double[][] collective;

    /** Numbers of calls, by activity and then by size class: class k holds sizes above 2^(k-1), up to 2^k. */
    final double[][] sizes = new double[Activity.values().length][Long.SIZE];

    JobTotals(int nPes) {
        groups = new PeGroups(nPes);
        direct = new double[groups.count()][groups.count()];
        collective = new double[groups.count()][groups.count()];
    }

    /** Adds the records of one PE's totals file, whose header has been read. */
    void add(int pe, TraceFile file) throws IOException {
        while (file.next()) {
            switch (file.record.text("name")) {
                case "calls" -> addCalls(pe, file.args);
                case "sizes" -> addSizes(file.args);
                case "traffic" -> addTraffic(groups.of(pe), file.args);
                default -> {} // a record from a later release
            }
        }
    }

    private void addCalls(int pe, Fields args) {
        Kind kind = new Kind(
                Units.clip(args.text("call")), Units.clip(args.text("algorithm")), Units.clip(args.text("space")));
        Sums sums = kinds.computeIfAbsent(
                kinds.size() < MAX_KINDS || kinds.containsKey(kind) ? kind : OTHERS, _ -> new Sums());
        double nanos = args.amount("nanos");
        sums.calls += args.amount("calls");
        sums.bytes += args.amount("bytes");
        sums.nanos += nanos;
        if (nanos >= sums.mostNanos) {
            sums.mostNanos = nanos;
            sums.longestPe = pe;
        }
    }

    private void addSizes(Fields args) {
        String call = args.text("call");
        if (!call.equals("recv")) { // it has been counted as a send
            int power = Long.SIZE - Long.numberOfLeadingZeros(args.whole("upTo", 1, Long.MAX_VALUE) - 1);
            sizes[Activity.of(call, !args.text("algorithm").isEmpty()).index()][power] += args.amount("calls");
        }
    }

    private void addTraffic(int own, Fields args) {
        int peer = groups.of(args.pe("peer", groups.nPes()));
        direct[own][peer] += args.amount("sent");
        direct[peer][own] += args.amount("fetched");
        collective[own][peer] += args.amount("contributed");
    }

    double sum(ToDoubleFunction<Sums> figure) {
        return kinds.values().stream().mapToDouble(figure).sum();
    }

    double traffic(int from, int to) {
        return direct[from][to] + collective[from][to];
    }

    double allTraffic() {
        return Stream.concat(Stream.of(direct), Stream.of(collective))
                .flatMapToDouble(DoubleStream::of)
                .sum();
    }
}
