package org.oshmem.scoll.hier;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.NonBlockingAlgorithm;
import org.oshmem.spi.Segments;

/**
 * A dissemination barrier (Hensgen, Finkel and Manber, 1988): in round k each member signals the one 2^k ahead. For a
 * broadcast, those that already have the data send it with the signal, which forms a binomial tree.
 */
final class Dissemination extends NonBlockingAlgorithm {
    private final Inbox inbox;
    private final boolean broadcasts;
    private final int me;
    private final int n;
    private long data;
    private int round;

    Dissemination(AlgorithmContext context, boolean broadcasts) {
        super(context);
        this.broadcasts = broadcasts;
        this.me = context.group().myPe();
        this.n = context.group().nPes();
        this.inbox = new Inbox(context, Inbox.rounds(n));
    }

    @Override
    public boolean canStart(Call call) {
        return inbox.holds(call.bytes());
    }

    @Override
    public void start(Call call) {
        data = inbox.begin(call, call.bytes());
        if (broadcasts && me == call.root()) {
            Segments.copy(inbox.memory(), data, call.localSource(), 0, call.bytes());
        }
        round = 0;
        send(call);
    }

    private void send(Call call) {
        int distance = 1 << round;
        int fromRoot = broadcasts ? Math.floorMod(me - call.root(), n) : 0;
        boolean forwardsData = fromRoot < distance && fromRoot + distance < n;
        inbox.send((me + distance) % n, round, data, inbox.region(), data, forwardsData ? call.bytes() : 0);
    }

    @Override
    public int progress(Call call) {
        if (!inbox.has(round)) {
            return Math.floorMod(me - (1 << round), n);
        } else if (++round < Inbox.rounds(n)) {
            send(call);
            return ADVANCED;
        } else if (broadcasts && (me != call.root() || call.rootCopies())) {
            Segments.copy(call.localDest(), 0, inbox.memory(), data, call.bytes());
        }
        return DONE;
    }
}
