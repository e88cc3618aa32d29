package org.oshmem.scoll.hier;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.Accumulator;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Call;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;

/**
 * A reduce-scatter and an all-gather between hosts, for large arrays: a host sends less than twice the array, however
 * many hosts there are. Member r of every host is on <em>rail</em> r, and each rail takes its own share of the array.
 * On a rail, each folds its host's part for each other, and then owns the sum of one part, which it gives to all.
 */
final class RailReduce implements Algorithm {
    private final Relay relay;
    private final Hosts hosts;
    private final Spml spml;
    private final Waiter waiter;
    private final Region scratch;
    private final int[] neighbours;
    private final long slotBytes;
    private long flag;

    RailReduce(AlgorithmContext context, Relay relay) {
        this.relay = relay;
        this.hosts = relay.hosts;
        this.spml = context.spml();
        this.waiter = context.waiter();
        this.scratch = context.scratch();
        this.neighbours = hosts.members[hosts.mine];
        this.slotBytes = slotBytes(hosts, relay.bufferBytes);
    }

    /** A member's three buffers are cut into a slot for each host. Its own host's holds what it is about to send. */
    static long slotBytes(Hosts hosts, long bufferBytes) {
        return Math.min(bufferBytes, 3 * bufferBytes / hosts.count()) & -64;
    }

    /** The barrier before frees the buffers of the other algorithms; after the last meeting no rail uses this member's arrays. */
    @Override
    public void run(Call call) {
        new Dissemination(relay, false).run(call);
        long parts = (long) hosts.count() * hosts.smallest;
        // One step even for no data: the last meeting is within a host, and would not keep a leader from lapping
        // another.
        long steps = Math.max(
                1,
                Math.ceilDiv(
                        call.count(), parts * (slotBytes / call.accumulator().partialBytes())));
        long part = (Math.ceilDiv(call.count(), parts * steps) + 7) & -8;
        for (long step = 0; hosts.local < hosts.smallest && step < steps; step++) {
            flag = relay.flag() + (step << 32);
            step(call, (step * hosts.smallest + hosts.local) * hosts.count() * part, part);
        }
        relay.begin(call);
        if (relay.meetOnHost()) {
            relay.release();
        }
    }

    /** Host h owns the elements from {@code first + h * part}. */
    private void step(Call call, long first, long part) {
        long width = call.type().bytes();
        for (int distance = 1; distance < hosts.count(); distance++) {
            int owner = hosts.ahead(distance);
            contribute(call, owner, first + owner * part, countAt(call, first + owner * part, part));
        }
        for (int host = 0; host < hosts.count(); host++) {
            await(host, false);
        }
        long mine = Math.min(first + hosts.mine * part, call.count());
        fold(call, mine, countAt(call, mine, part));
        long result = call.destOffset() + mine * width;
        for (int distance = 1; distance < hosts.count(); distance++) {
            spml.putSignal(
                    call.dest(),
                    result,
                    call.dest(),
                    result,
                    countAt(call, mine, part) * width,
                    AtomicOp.SWAP,
                    scratch,
                    relay.railFlag(hosts.mine, true),
                    flag,
                    onRail(hosts.ahead(distance)));
        }
        for (int distance = 0; distance < hosts.count(); distance++) {
            int owner = hosts.ahead(-distance);
            await(owner, true);
            handToNeighbours(
                    call,
                    call.destOffset() + (first + owner * part) * width,
                    countAt(call, first + owner * part, part) * width);
        }
    }

    private static long countAt(Call call, long first, long part) {
        return Math.clamp(call.count() - first, 0, part);
    }

    private int onRail(int host) {
        return hosts.members[host][hosts.local];
    }

    private long slot(int host) {
        return relay.outgoing + host * slotBytes;
    }

    private void await(int host, boolean forResult) {
        if (host != hosts.mine) {
            waiter.awaitEqual(scratch.segment(), relay.railFlag(host, forResult), flag, onRail(host));
        }
    }

    /** A member alone on its host sends its elements as they are. */
    private void contribute(Call call, int owner, long first, long count) {
        Accumulator sum = call.accumulator();
        long flagAt = relay.railFlag(hosts.mine, false);
        long width = call.type().bytes();
        if (neighbours.length == 1) {
            spml.post(
                    scratch,
                    slot(hosts.mine),
                    call.source(),
                    count == 0 ? 0 : call.sourceOffset() + first * width,
                    count * width,
                    flagAt,
                    flag,
                    onRail(owner));
            return;
        }
        for (long at = 0; at < count; at += Accumulator.BLOCK) {
            startWithHost(call, sum, first + at, (int) Math.min(Accumulator.BLOCK, count - at));
            sum.storePartial(scratch.segment(), slot(hosts.mine) + at * sum.partialBytes());
        }
        spml.post(
                scratch,
                slot(hosts.mine),
                scratch,
                slot(hosts.mine),
                count * sum.partialBytes(),
                flagAt,
                flag,
                onRail(owner));
    }

    private void startWithHost(Call call, Accumulator sum, long first, int count) {
        long offset = call.sourceOffset() + first * call.type().bytes();
        sum.start(partOf(call.source(), neighbours[0]), offset, count);
        for (int local = 1; local < neighbours.length; local++) {
            sum.load(partOf(call.source(), neighbours[local]), offset);
            sum.merge();
        }
    }

    /** Only the owner adds the hosts up, so all get the same bits. */
    private void fold(Call call, long first, long count) {
        Accumulator sum = call.accumulator();
        long width = call.type().bytes();
        for (long at = 0; at < count; at += Accumulator.BLOCK) {
            startWithHost(call, sum, first + at, (int) Math.min(Accumulator.BLOCK, count - at));
            for (int distance = 1; distance < hosts.count(); distance++) {
                int host = hosts.ahead(distance);
                if (hosts.size(host) == 1) {
                    sum.load(scratch.segment(), slot(host) + at * width);
                } else {
                    sum.loadPartial(scratch.segment(), slot(host) + at * sum.partialBytes());
                }
                sum.merge();
            }
            sum.store(call.dest().segment(), call.destOffset() + (first + at) * width);
        }
    }

    private void handToNeighbours(Call call, long offset, long bytes) {
        for (int local = 0; bytes != 0 && local < neighbours.length; local++) {
            if (local != hosts.local) {
                Segments.copy(
                        partOf(call.dest(), neighbours[local]),
                        offset,
                        call.dest().segment(),
                        offset,
                        bytes);
            }
        }
    }

    private MemorySegment partOf(Region region, int neighbour) {
        return neighbour == neighbours[hosts.local] ? region.segment() : requireNonNull(spml.mapped(region, neighbour));
    }
}
