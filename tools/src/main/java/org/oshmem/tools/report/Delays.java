package org.oshmem.tools.report;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Works out which PE the others waited for, by matching the members' records of each collective call. */
final class Delays {
    /** Calls of which some members are still to be read. About 200 bytes each. */
    static final int MAX_OPEN = 250_000;

    /** Nobody leaves these before all have entered, if they have data. */
    private static final Set<String> ALL_MEET =
            Set.of("barrier", "alltoall", "alltoalls", "fcollect", "reduce", "reduce_scatter");

    private record CallId(long team, int first, long number) {}

    /** By PE: the microseconds that others spent waiting for it, and in how many calls. */
    final double[] caused;

    final long[] times;

    /** Members' records of calls in which one can wait for another, and those of them whose calls were seen whole. */
    long eligible;

    long matched;

    private final Map<CallId, Meeting> open = new HashMap<>();
    private final Clocks clocks;

    Delays(int nPes, Clocks clocks) {
        this.caused = new double[nPes];
        this.times = new long[nPes];
        this.clocks = clocks;
    }

    void add(PeTimeline pe, TraceFile file, double start, double duration) {
        String name = file.record.text("name");
        Fields args = file.args;
        if (name.equals("lock") && args.has("peer")) {
            blame(args.pe("peer", caused.length), duration);
        }
        // Calls on a GPU only enqueue their work, and one without data need not wait.
        if (!args.has("team")
                || !file.record.text("cat").equals("host")
                || (args.whole("bytes") == 0 && !name.equals("barrier"))) {
            return;
        }
        boolean allMeet = ALL_MEET.contains(name);
        int members = (int) args.whole("members", 1, caused.length);
        if (members == 1 || !(allMeet || name.equals("broadcast"))) {
            return;
        }
        eligible++;
        CallId id = new CallId(args.whole("team"), args.pe("first", caused.length), args.whole("number"));
        Meeting meeting = open.get(id);
        if (meeting == null) {
            if (open.size() == MAX_OPEN) {
                return;
            }
            meeting = new Meeting(pe, start, duration, members);
            open.put(id, meeting);
        } else if (allMeet && meeting.witness != pe) {
            clocks.compare(meeting, start, duration);
        }
        if (meeting.add(pe, start, duration, allMeet || args.isTrue("root"))) {
            open.remove(id);
            matched += meeting.members();
            if (meeting.awaitedPe() >= 0) {
                blame(meeting.awaitedPe(), meeting.waitedMicros());
            }
        }
    }

    private void blame(int pe, double micros) {
        if (micros > 0) {
            caused[pe] += micros;
            times[pe]++;
        }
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
