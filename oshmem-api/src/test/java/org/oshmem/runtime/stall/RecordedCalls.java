package org.oshmem.runtime.stall;

import org.oshmem.runtime.util.Hash;
import org.oshmem.runtime.util.Members;

/** A team's calls, by their texts. As in the runtime, a barrier is not kept once it is over. */
final class RecordedCalls implements CallHistory.LatestCall {
    final CallHistory history;
    long number;

    private long stamp;
    private long entry;
    private String text = "";

    RecordedCalls(long teamId, Members members) {
        history = new CallHistory(teamId, members, this);
    }

    void call(String next) {
        if (next.equals("close()")) {
            history.close(() -> begin(next));
        } else {
            begin(next);
        }
    }

    private void begin(String next) {
        text = next;
        stamp = Hash.of(stamp, next.hashCode());
        entry = CallHistory.entry(++number, stamp);
        if (!next.startsWith("barrier")) {
            history.keep(entry);
        }
    }

    @Override
    public long number() {
        return number;
    }

    @Override
    public long entry() {
        return entry;
    }

    @Override
    public String toString() {
        return text;
    }
}
