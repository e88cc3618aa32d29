package org.oshmem.runtime.message;

import static java.util.Objects.requireNonNull;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.spi.Call;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Segments;

/** The second step of an alltoallv on the host: it runs the team's algorithm, and carries that algorithm's messages. */
final class HostBlocks implements Call.Blocks {
    private final TeamCore team;
    private final CountExchange counts;
    private final Supplier<MessageBatch> groups;
    private final int n;
    private final int me;
    private final long[] sourceStarts;
    private final long[] destStarts;
    private @Nullable AbstractSpan<?> dest;
    private @Nullable AbstractSpan<?> source;
    private @Nullable MessageBatch added;

    HostBlocks(TeamCore team, CountExchange counts, Supplier<MessageBatch> groups) {
        this.team = team;
        this.counts = counts;
        this.groups = groups;
        this.n = team.nPes();
        this.me = team.myPe();
        this.sourceStarts = new long[n + 1];
        this.destStarts = new long[n + 1];
    }

    /** Once those counts have been exchanged. */
    void run(AbstractSpan<?> to, long[] recvCounts, AbstractSpan<?> from, long[] sendCounts, long largest) {
        for (int peer = 0; peer < n; peer++) {
            sourceStarts[peer + 1] = sourceStarts[peer] + (sendCounts[peer] << from.shift);
            destStarts[peer + 1] = destStarts[peer] + (recvCounts[peer] << to.shift);
        }
        dest = to;
        source = from;
        try {
            team.call.beginBlocks(to, from, largest, counts.isSymmetric(), destStarts, this);
            team.runOnHost(Collective.ALLTOALLV);
            if (added != null) {
                throw new IllegalStateException("an alltoallv's algorithm added messages, and did not complete them");
            }
        } finally {
            dest = null; // or they would keep the program's arrays alive
            source = null;
            team.call.forgetSpans();
        }
    }

    @Override
    public long sourceStart(int pe) {
        return sourceStarts[pe];
    }

    @Override
    public long startInSourceOf(int pe) {
        return counts.startInSourceOf(pe) << requireNonNull(source).shift;
    }

    @Override
    public void send(int pe) {
        long bytes = sourceStarts[pe + 1] - sourceStarts[pe];
        if (pe != me && bytes > CountExchange.INLINE_BYTES) {
            add(requireNonNull(source), sourceStarts[pe], bytes, pe, true);
        }
    }

    @Override
    public void receive(int pe) {
        AbstractSpan<?> to = requireNonNull(dest);
        long bytes = destStarts[pe + 1] - destStarts[pe];
        if (pe == me) {
            Segments.copy(to.elements, destStarts[me], requireNonNull(source).elements, sourceStarts[me], bytes);
        } else if (bytes <= CountExchange.INLINE_BYTES) {
            counts.readInline(pe, to, destStarts[pe], bytes);
        } else {
            add(to, destStarts[pe], bytes, pe, false);
        }
    }

    private void add(AbstractSpan<?> span, long start, long bytes, int pe, boolean sends) {
        if (added == null) {
            added = groups.get();
        }
        added.add(span, start >> span.shift, bytes >> span.shift, pe, sends);
    }

    @Override
    public void complete() {
        MessageBatch batch = added;
        if (batch != null) {
            added = null;
            batch.carryOut(null); // monitors see the collective itself
        }
    }

    @Override
    public void exchangeAll() {
        for (int peer = 0; peer < n; peer++) {
            send(peer);
            receive(peer);
        }
        complete();
    }
}
