package org.oshmem.scoll.hier;

import org.oshmem.spi.Algorithm;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;

/**
 * All-to-all, strided or not, with one message for each pair of hosts. Within a message the blocks are ordered by
 * sender, then by receiver. A leader's incoming buffer holds the messages in host order.
 */
record PackedAlltoall(Relay relay) implements Algorithm {
    /** How many bytes of each block fit in one step. */
    static long pieceBytes(Hosts hosts, long bufferBytes) {
        return (bufferBytes / hosts.place.length / hosts.maxHostSize) & -Long.BYTES;
    }

    @Override
    public void run(Call call) {
        long most = pieceBytes(relay.hosts, relay.bufferBytes) / call.type().bytes();
        for (long first = 0; first == 0 || first < call.count(); first += most) {
            step(call, first, Math.min(most, call.count() - first));
        }
    }

    private void step(Call call, long first, long count) {
        Hosts hosts = relay.hosts;
        long width = call.type().bytes();
        long bytes = count * width;
        long here = hosts.size(hosts.mine);
        long incoming = relay.begin(call);
        for (int pe = 0; pe < hosts.place.length; pe++) {
            int host = hosts.hostOf[pe];
            long message = (host == hosts.mine ? incoming : relay.outgoing) + hosts.start[host] * here * bytes;
            long block =
                    message + ((long) hosts.local * hosts.size(host) + hosts.place[pe] - hosts.start[host]) * bytes;
            long from = call.sourceOffset() + (pe * call.count() + first) * call.sourceStride();
            Segments.copyStrided(
                    relay.leaderScratch,
                    block,
                    width,
                    call.source().segment(),
                    from,
                    call.sourceStride(),
                    width,
                    count);
        }
        if (relay.syncOnHost()) {
            for (int distance = 1; distance < hosts.count(); distance++) {
                int host = hosts.ahead(distance);
                long to = incoming + (long) hosts.start[hosts.mine] * hosts.size(host) * bytes;
                relay.send(
                        host,
                        hosts.mine,
                        to,
                        relay.outgoing + hosts.start[host] * here * bytes,
                        here * hosts.size(host) * bytes);
            }
            relay.awaitAllHosts();
            relay.release();
        }
        for (int pe = 0; pe < hosts.place.length; pe++) {
            long to = call.destOffset() + (pe * call.count() + first) * call.destStride();
            long block = incoming + (hosts.place[pe] * here + hosts.local) * bytes;
            Segments.copyStrided(
                    call.dest().segment(), to, call.destStride(), relay.leaderScratch, block, width, width, count);
        }
    }
}
