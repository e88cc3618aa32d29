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
 * Reduces large arrays by a reduce-scatter and an all-gather between hosts, so a host sends less than twice the array
 * however many hosts there are. The r-th members of all hosts form <em>rail</em> r, and each rail handles its own share
 * of the array.
 *
 * <p>A rail's share is split into parts, one owned by each host. Each member reduces every part over its own host, and
 * sends that to the part's owner. The owner combines the contributions, and sends the result to the whole rail.
 */
final class RailReduce implements Algorithm {
    private final Relay relay;
    private final Hosts hosts;
    private final Spml spml;
    private final Waiter waiter;
    private final Region scratch;
    private final int[] localMembers;
    private final long slotBytes;
    private long flag;

    RailReduce(AlgorithmContext context, Relay relay) {
        this.relay = relay;
        this.hosts = relay.hosts;
        this.spml = context.spml();
        this.waiter = context.waiter();
        this.scratch = context.scratch();
        this.localMembers = hosts.members[hosts.mine];
        this.slotBytes = slotBytes(hosts, relay.bufferBytes);
    }

    /**
     * The size of a slot. A member's three buffers are divided into one slot for each other host's contribution, and
     * one for the data that it is about to send. If all members are alone on their hosts, they send from their sources
     * and need no such slot.
     */
    static long slotBytes(Hosts hosts, long bufferBytes) {
        int slots = hosts.maxHostSize == 1 ? Math.max(1, hosts.count() - 1) : hosts.count();
        // A part is rounded up to 8 elements, and a partial result has up to 16 bytes for each.
        return (3 * bufferBytes / slots) & -128;
    }

    /**
     * The opening barrier ensures that the other algorithms have finished with the shared buffers. The closing
     * synchronization within the host ensures that no rail still uses this member's arrays.
     */
    @Override
    public void run(Call call) {
        new Dissemination(relay, false).run(call);
        long parts = (long) hosts.count() * hosts.minHostSize;
        // Take one step even if there are no data. The closing synchronization covers only this host, so without a step
        // a leader could get two steps ahead of another.
        long steps = Math.max(
                1,
                Math.ceilDiv(
                        call.count(), parts * (slotBytes / call.accumulator().partialBytes())));
        long part = (Math.ceilDiv(call.count(), parts * steps) + 7) & -8;
        for (long step = 0; hosts.local < hosts.minHostSize && step < steps; step++) {
            flag = relay.flag() + (step << 32);
            step(call, (step * hosts.minHostSize + hosts.local) * hosts.count() * part, part);
        }
        relay.begin(call);
        if (relay.syncOnHost()) {
            relay.release();
        }
    }

    /** Reduces one share. Host h owns the {@code part} elements that start at {@code first + h * part}. */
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
            copyToLocalMembers(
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

    /** Where an owner receives the contribution of the host that is {@code distance} ahead of its own. */
    private long slot(int distance) {
        return relay.outgoing + (distance - 1) * slotBytes;
    }

    private void await(int host, boolean forResult) {
        if (host != hosts.mine) {
            // Acquire; pairs with that member's post in contribute(), or its putSignal of the result in step().
            waiter.awaitEqual(scratch.segment(), relay.railFlag(host, forResult), flag, onRail(host));
        }
    }

    /**
     * Reduces a part over this host and sends it to its owner. A member that is alone on its host sends its source
     * elements unconverted.
     */
    private void contribute(Call call, int owner, long first, long count) {
        Accumulator sum = call.accumulator();
        long flagAt = relay.railFlag(hosts.mine, false);
        long width = call.type().bytes();
        long theirs = slot(hosts.ahead(-owner));
        if (localMembers.length == 1) {
            spml.post(
                    scratch,
                    theirs,
                    call.source(),
                    count == 0 ? 0 : call.sourceOffset() + first * width,
                    count * width,
                    flagAt,
                    flag,
                    onRail(owner));
            return;
        }
        long outgoing = slot(hosts.count());
        for (long at = 0; at < count; at += Accumulator.BLOCK) {
            startWithHost(call, sum, first + at, (int) Math.min(Accumulator.BLOCK, count - at));
            sum.storePartial(scratch.segment(), outgoing + at * sum.partialBytes());
        }
        spml.post(scratch, theirs, scratch, outgoing, count * sum.partialBytes(), flagAt, flag, onRail(owner));
    }

    private void startWithHost(Call call, Accumulator sum, long first, int count) {
        long offset = call.sourceOffset() + first * call.type().bytes();
        sum.start(partOf(call.source(), localMembers[0]), offset, count);
        for (int local = 1; local < localMembers.length; local++) {
            sum.load(partOf(call.source(), localMembers[local]), offset);
            sum.merge();
        }
    }

    /**
     * Combines all hosts' contributions to this member's part. Only the owner does so, which gives everyone
     * bit-identical results.
     */
    private void fold(Call call, long first, long count) {
        Accumulator sum = call.accumulator();
        long width = call.type().bytes();
        for (long at = 0; at < count; at += Accumulator.BLOCK) {
            startWithHost(call, sum, first + at, (int) Math.min(Accumulator.BLOCK, count - at));
            for (int distance = 1; distance < hosts.count(); distance++) {
                if (hosts.size(hosts.ahead(distance)) == 1) {
                    sum.load(scratch.segment(), slot(distance) + at * width);
                } else {
                    sum.loadPartial(scratch.segment(), slot(distance) + at * sum.partialBytes());
                }
                sum.merge();
            }
            sum.store(call.dest().segment(), call.destOffset() + (first + at) * width);
        }
    }

    private void copyToLocalMembers(Call call, long offset, long bytes) {
        for (int local = 0; bytes != 0 && local < localMembers.length; local++) {
            if (local != hosts.local) {
                Segments.copy(
                        partOf(call.dest(), localMembers[local]),
                        offset,
                        call.dest().segment(),
                        offset,
                        bytes);
            }
        }
    }

    private MemorySegment partOf(Region region, int member) {
        return member == localMembers[hosts.local] ? region.segment() : requireNonNull(spml.mapped(region, member));
    }
}
