package org.oshmem.scoll.hier;

import org.oshmem.spi.Algorithm;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;

/**
 * A barrier among the leaders (Hensgen, Finkel and Manber, 1988): in round k each signals the one 2^k ahead. For a
 * broadcast, those that have the data by then send them along, which makes a binomial tree.
 */
record Dissemination(Relay relay, boolean broadcasts) implements Algorithm {
    @Override
    public void run(Call call) {
        Hosts hosts = relay.hosts;
        long data = relay.begin(call);
        long bytes = broadcasts ? call.bytes() : 0;
        boolean isRoot = broadcasts && hosts.members[hosts.mine][hosts.local] == call.root();
        if (isRoot) {
            Segments.copy(relay.shared, data, call.source().segment(), call.sourceOffset(), bytes);
        }
        if (relay.meetOnHost()) {
            int fromRoot = broadcasts ? hosts.ahead(-hosts.hostOf[call.root()]) : 0;
            for (int round = 0, distance = 1; distance < hosts.count(); round++, distance *= 2) {
                boolean handsOn = fromRoot < distance && fromRoot + distance < hosts.count();
                relay.send(hosts.ahead(distance), round, data, data, handsOn ? bytes : 0);
                relay.await(hosts.ahead(-distance), round);
            }
            relay.release();
        }
        if (broadcasts && (!isRoot || call.rootCopies())) {
            Segments.copy(call.dest().segment(), call.destOffset(), relay.shared, data, bytes);
        }
    }
}
