package org.oshmem.tools.report;

import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Sums how long each PE kept others waiting, who needed its data or its lock. */
final class Delays {
    /** By PE: the microseconds that others spent waiting for it, and in how many calls. */
    final double[] caused;

    final long[] times;

    /**
     * How many records are of calls in which members can wait for each other. {@code matched} counts those whose call
     * was found on every member.
     */
    long eligible;

    long matched;

    private final MatchedCalls calls;

    /** By {@link MatchedCall#index}: the calls that are in {@link #times} already. */
    private final BitSet counted = new BitSet();

    Delays(int nPes, MatchedCalls calls) {
        this.caused = new double[nPes];
        this.times = new long[nPes];
        this.calls = calls;
    }

    /**
     * Adds the file's current call. Returns the microseconds that it {@linkplain MatchedCall#waited waited} for other
     * members, or NaN if it is no collective that was matched.
     */
    double add(PeTimeline pe, TraceFile file) {
        double start = file.record.micros("ts");
        double duration = file.record.micros("dur");
        if (file.record.text("name").equals("lock") && file.args.has("peer") && duration > 0) {
            blame(file.args.pe("peer", caused.length), duration, true);
        }
        if (!MatchedCalls.canBeMatched(file)) {
            return Double.NaN;
        }
        eligible++;
        MatchedCall call = calls.find(file);
        if (call == null) {
            return Double.NaN;
        }
        matched++;
        double forData = call.waitedForData(pe, start, duration);
        if (forData > 0) {
            blame(call.awaitedPe(), forData, !counted.get(call.index));
            counted.set(call.index);
        }
        return call.waited(pe, start, duration);
    }

    private void blame(int pe, double micros, boolean isNewCall) {
        caused[pe] += micros;
        times[pe] += isNewCall ? 1 : 0;
    }

    /** The PEs that kept anyone waiting, the worst first. */
    List<Integer> ranking() {
        return IntStream.range(0, caused.length)
                .filter(pe -> caused[pe] > 0)
                .boxed()
                .sorted(Comparator.comparingDouble(pe -> -caused[pe]))
                .toList();
    }
}
