package org.oshmem.scoll.hier;

import org.oshmem.spi.Algorithm;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;

/** Each leader sends its host's blocks to every other, in one message. */
record PackedCollect(Relay relay) implements Algorithm {
    @Override
    public void run(Call call) {
        Hosts hosts = relay.hosts;
        long bytes = call.bytes();
        long all = relay.begin(call);
        long ours = all + hosts.start[hosts.mine] * bytes;
        Segments.copy(
                relay.leaderScratch, ours + hosts.local * bytes, call.source().segment(), call.sourceOffset(), bytes);
        if (relay.syncOnHost()) {
            for (int distance = 1; distance < hosts.count(); distance++) {
                relay.send(hosts.ahead(distance), hosts.mine, ours, ours, hosts.size(hosts.mine) * bytes);
            }
            relay.awaitAllHosts();
            relay.release();
        }
        for (int pe = 0; pe < hosts.place.length; pe++) {
            Segments.copy(
                    call.dest().segment(),
                    call.destOffset() + pe * bytes,
                    relay.leaderScratch,
                    all + hosts.place[pe] * bytes,
                    bytes);
        }
    }
}
