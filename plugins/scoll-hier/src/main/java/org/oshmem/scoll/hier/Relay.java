package org.oshmem.scoll.hier;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import org.oshmem.ShmemException;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Waiter;

/**
 * The step that all the algorithms are built from. Members write their data to their leader's memory and set a flag,
 * the leaders exchange data, and each leader then releases its members to read the result.
 *
 * <p>No leader finishes a step before every leader has started exchanging in it, and by then their members have read
 * the previous result. So no leader gets two steps ahead, and steps can alternate between two banks of incoming data.
 */
final class Relay {
    private static final long LINE = Segments.FLAG_SPACING;

    final Hosts hosts;
    final long bufferBytes;

    /** The scratch region of this host's leader, which all members on the host map. */
    final MemorySegment leaderScratch;

    /** The offset of the buffer where members write the data that their leader will send. */
    final long outgoing;

    private final Spml spml;
    private final Waiter waiter;
    private final Region scratch;

    // Offsets in the scratch region. The step counter lives there because each algorithm has its own Relay, and they
    // all share the buffers.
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
        this.leaderScratch = leaders;
        this.outgoing = context.scratchOffset();
        this.steps = outgoing + 3 * bufferBytes;
        this.released = steps + LINE;
        this.arrivals = released + LINE;
        this.flags = arrivals + hosts.maxHostSize * LINE;
    }

    /**
     * The number of flags in a bank. In one step a leader gets either a message from each host, or one in each round
     * and up to two more.
     */
    private static int slots(Hosts hosts) {
        return hosts.count() + 2;
    }

    static long scratchBytes(Hosts hosts, long bufferBytes) {
        return 3 * bufferBytes + (2 + hosts.maxHostSize) * LINE + 2L * (slots(hosts) + hosts.count()) * Long.BYTES;
    }

    /** The value that flags take in the current step. It differs for every step. */
    long flag() {
        return flag;
    }

    /** The offset, in each member's own scratch, of the {@link RailReduce} flag for a host's contribution or result. */
    long railFlag(int host, boolean forResult) {
        return flags + (2L * slots(hosts) + 2L * host + (forResult ? 1 : 0)) * Long.BYTES;
    }

    boolean isLeader() {
        return hosts.local == 0;
    }

    /** Starts a step, and returns the offset of its incoming buffer. */
    long begin(Call call) {
        long step = scratch.segment().get(JAVA_LONG, steps) + 1;
        scratch.segment().set(JAVA_LONG, steps, step);
        flag = call.stamp() + step;
        bank = step % 2;
        return outgoing + (1 + bank) * bufferBytes;
    }

    /**
     * On the leader, waits until all members of the host have written their data, and returns true; it must then call
     * {@link #release}. On other members, waits for that release and returns false.
     */
    boolean syncOnHost() {
        int[] members = hosts.members[hosts.mine];
        if (!isLeader()) {
            Segments.setRelease(
                    // Release publishes this member's data; pairs with the acquire in the leader's wait below.
                    leaderScratch, arrivals + hosts.local * LINE, flag);
            waiter.awaitEqual(leaderScratch, released, flag, members[0]);
            return false;
        }
        for (int local = 1; local < members.length; local++) {
            waiter.awaitEqual(leaderScratch, arrivals + local * LINE, flag, members[local]);
        }
        return true;
    }

    /** Called by the leader when the result is ready for its members to read. */
    void release() {
        // Release publishes the result; pairs with the acquire in the members' wait in syncOnHost().
        Segments.setRelease(leaderScratch, released, flag);
    }

    void send(int host, int slot, long to, long from, long bytes) {
        send(host, slot, to, scratch, from, bytes);
    }

    void send(int host, int slot, long to, Memory source, long from, long bytes) {
        spml.post(scratch, to, source, from, bytes, flagOf(slot), flag, hosts.leader(host));
    }

    /** Waits for a message from that host's leader. The acquire load pairs with the flag of its {@link #send}. */
    void await(int host, int slot) {
        waiter.awaitEqual(leaderScratch, flagOf(slot), flag, hosts.leader(host));
    }

    /** Waits for a message from every other leader. Each must have used its own host's number as the slot. */
    void awaitAllHosts() {
        for (int distance = 1; distance < hosts.count(); distance++) {
            await(hosts.ahead(-distance), hosts.ahead(-distance));
        }
    }

    private long flagOf(int slot) {
        return flags + (bank * slots(hosts) + slot) * Long.BYTES;
    }
}
