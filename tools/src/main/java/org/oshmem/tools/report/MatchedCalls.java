package org.oshmem.tools.report;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Matches the members' records of each collective call on host memory, and aligns the hosts' clocks by them. */
final class MatchedCalls {
    /** A call takes about 220 bytes, and 12 for each member. Those beyond either limit stay unmatched. */
    private static final int MAX_CALLS = 400_000;

    private static final int MAX_RECORDS = 4_000_000;

    private record CallId(long team, int first, long number) {}

    private final Map<CallId, MatchedCall> calls = new HashMap<>();
    private final int nPes;
    private final Clocks clocks;
    private int records;

    MatchedCalls(int nPes, Clocks clocks) {
        this.nPes = nPes;
        this.clocks = clocks;
    }

    /** Whether members can wait for each other in the file's current call. Calls on a GPU only enqueue their work. */
    static boolean canBeMatched(TraceFile file) {
        return file.args.has("team") && file.record.text("cat").equals("host");
    }

    private CallId idOf(Fields args) {
        return new CallId(args.whole("team"), args.pe("first", nPes), args.whole("number"));
    }

    void add(PeTimeline pe, TraceFile file, double start, double duration) {
        if (!canBeMatched(file)) {
            return;
        }
        Fields args = file.args;
        int members = (int) args.whole("members", 1, nPes);
        CallId id = idOf(args);
        MatchedCall call = calls.get(id);
        if (call == null) {
            if (calls.size() == MAX_CALLS || records + members > MAX_RECORDS) {
                return;
            }
            Dependence dependence = Dependence.of(file.record.text("name"), args.whole("bytes"));
            call = new MatchedCall(calls.size(), dependence, pe, start, duration, members);
            calls.put(id, call);
            records += members;
        } else if (call.hasAllMembers()) {
            return;
        } else if (call.dependence == Dependence.ALL_ON_ALL && call.reference != pe) {
            clocks.compare(call, start, duration);
        }
        call.add(pe, start, duration, args.isTrue("root"));
    }

    /** Once all timelines are read and placed: drops the calls that lack a member, and readies the rest. */
    void settle(List<PeTimeline> timelines) {
        double[] offsets = new double[nPes];
        timelines.forEach(pe -> offsets[pe.header.pe()] = pe.offset);
        calls.values().removeIf(call -> !call.hasAllMembers());
        calls.values().forEach(call -> call.settle(offsets));
    }

    /** The call of a record that {@link #canBeMatched}, or null if not all of its members were found. */
    @Nullable
    MatchedCall find(TraceFile file) {
        return calls.get(idOf(file.args));
    }
}
