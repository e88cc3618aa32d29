package org.oshmem.scoll.hier;

import org.oshmem.spi.Algorithm;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;

/**
 * All-to-all, strided or not, with one message for each pair of hosts. A message holds the blocks by sender, then by
 * receiver, and a leader's incoming data are the hosts' messages in order.
 */
record PackedAlltoall(Relay relay) implements Algorithm {
    /** The most of each block that one step takes. */
    static long pieceBytes(Hosts hosts, long bufferBytes) {
        return (bufferBytes / hosts.place.length / hosts.largest) & -Long.BYTES;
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
                    relay.shared, block, width, call.source().segment(), from, call.sourceStride(), width, count);
        }
        if (relay.meetOnHost()) {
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
                    call.dest().segment(), to, call.destStride(), relay.shared, block, width, width, count);
        }
    }
}
