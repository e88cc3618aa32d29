package org.oshmem.scoll.hier;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import org.oshmem.ShmemException;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;

/**
 * The steps that all the algorithms take. Members leave their data in the leader's memory and say so; leaders exchange
 * theirs; and each leader lets its members read the result.
 *
 * <p>No leader ends a step before all have begun it, which they do once their members have read the last one's result.
 * So none can be two steps ahead, and two banks of incoming data take turns.
 */
final class Relay {
    private static final long LINE = Segments.FLAG_SPACING;

    final Hosts hosts;
    final long bufferBytes;

    /** The leader's region. */
    final MemorySegment shared;

    /** Where members put what is to be sent. */
    final long outgoing;

    private final Spml spml;
    private final Waiter waiter;
    private final Region scratch;

    // Offsets in the region. The count of steps is kept there, since the algorithms share it.
    private final long steps;
    private final long released;
    private final long arrivals;
    private final long flags;

    private long flag;
    private long bank;

    Relay(AlgorithmContext context, Hosts hosts, long bufferBytes) {
        this.hosts = hosts;
        this.bufferBytes = bufferBytes;
        this.spml = context.spml();
        this.waiter = context.waiter();
        this.scratch = context.scratch();
        MemorySegment leaders = isLeader() ? scratch.segment() : spml.mapped(scratch, hosts.leader(hosts.mine));
        if (leaders == null) {
            throw new ShmemException("the memory of this host's first member is not mapped");
        }
        this.shared = leaders;
        this.outgoing = context.scratchOffset();
        this.steps = outgoing + 3 * bufferBytes;
        this.released = steps + LINE;
        this.arrivals = released + LINE;
        this.flags = arrivals + hosts.largest * LINE;
    }

    /** A leader gets a message from each host, or one in each round and two more. */
    private static int slots(Hosts hosts) {
        return hosts.count() + 2;
    }

    static long scratchBytes(Hosts hosts, long bufferBytes) {
        return 3 * bufferBytes + (2 + hosts.largest) * LINE + 2L * (slots(hosts) + hosts.count()) * Long.BYTES;
    }

    /** New for each step. */
    long flag() {
        return flag;
    }

    /** Where {@link RailReduce} hears from a host, in each member's own scratch. */
    long railFlag(int host, boolean forResult) {
        return flags + (2L * slots(hosts) + 2L * host + (forResult ? 1 : 0)) * Long.BYTES;
    }

    boolean isLeader() {
        return hosts.local == 0;
    }

    /** Returns where this step's incoming data lie. */
    long begin(Call call) {
        long step = scratch.segment().get(JAVA_LONG, steps) + 1;
        scratch.segment().set(JAVA_LONG, steps, step);
        flag = call.stamp() + step;
        bank = step % 2;
        return outgoing + (1 + bank) * bufferBytes;
    }

    /** On the leader, returns true once all its members have written; on those, false once the result is there. */
    boolean meetOnHost() {
        int[] members = hosts.members[hosts.mine];
        if (!isLeader()) {
            Segments.setRelease(
                    shared, arrivals + hosts.local * LINE, flag); // publishes its data; pairs with the wait below
            waiter.awaitEqual(shared, released, flag, members[0]);
            return false;
        }
        for (int local = 1; local < members.length; local++) {
            waiter.awaitEqual(shared, arrivals + local * LINE, flag, members[local]);
        }
        return true;
    }

    /** For the leader. */
    void release() {
        Segments.setRelease(shared, released, flag); // publishes the result; pairs with the members' wait
    }

    void send(int host, int slot, long to, long from, long bytes) {
        spml.post(scratch, to, scratch, from, bytes, flagOf(slot), flag, hosts.leader(host));
    }

    void await(int host, int slot) {
        waiter.awaitEqual(shared, flagOf(slot), flag, hosts.leader(host));
    }

    /** For a step in which every leader sends to every other, in the slot of its own host. */
    void awaitAllHosts() {
        for (int distance = 1; distance < hosts.count(); distance++) {
            await(hosts.ahead(-distance), hosts.ahead(-distance));
        }
    }

    private long flagOf(int slot) {
        return flags + (bank * slots(hosts) + slot) * Long.BYTES;
    }
}
