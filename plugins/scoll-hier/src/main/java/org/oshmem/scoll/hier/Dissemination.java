package org.oshmem.scoll.hier;

import org.oshmem.spi.Algorithm;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;

/**
 * A dissemination barrier among the leaders (Hensgen, Finkel and Manber, 1988): in round k each signals the leader 2^k
 * ahead. For a broadcast, leaders that already have the data send it with the signal, which forms a binomial tree.
 */
record Dissemination(Relay relay, boolean broadcasts) implements Algorithm {
    @Override
    public void run(Call call) {
        Hosts hosts = relay.hosts;
        long data = relay.begin(call);
        long bytes = broadcasts ? call.bytes() : 0;
        boolean isRoot = broadcasts && hosts.members[hosts.mine][hosts.local] == call.root();
        if (isRoot) {
            Segments.copy(relay.leaderScratch, data, call.source().segment(), call.sourceOffset(), bytes);
        }
        if (relay.syncOnHost()) {
            int fromRoot = broadcasts ? hosts.ahead(-hosts.hostOf[call.root()]) : 0;
            for (int round = 0, distance = 1; distance < hosts.count(); round++, distance *= 2) {
                boolean forwardsData = fromRoot < distance && fromRoot + distance < hosts.count();
                relay.send(hosts.ahead(distance), round, data, data, forwardsData ? bytes : 0);
                relay.await(hosts.ahead(-distance), round);
            }
            relay.release();
        }
        if (broadcasts && (!isRoot || call.rootCopies())) {
            Segments.copy(call.dest().segment(), call.destOffset(), relay.leaderScratch, data, bytes);
        }
    }
}
