package org.oshmem.scoll.hier;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.Accumulator;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;

/**
 * Each leader reduces its host's data, and the leaders combine their results by recursive doubling. Hosts beyond the
 * largest power of two send theirs to a partner first, and get the final result from it. The lower-numbered host is
 * always the left operand, so all get bit-identical results. Large arrays are reduced piece by piece.
 *
 * <p>A member that is alone on its host saves two copies: it sends and combines its source as it is, and its last
 * combination goes straight to its dest.
 */
final class DoublingReduce implements Algorithm {
    /** The slot that holds a leader's own partial result, and finally the full one. */
    private static final int OWN = 0;

    private final Relay relay;
    private final Hosts hosts;
    private final MemorySegment scratch;
    private final long pieceBytes;

    /** The number of hosts that take part in the doubling. */
    private final int paired;

    /** Whether this member is alone on its host, in a team that has others to combine with. */
    private final boolean isAlone;

    // The piece that is being reduced, and the offset of its slots.
    private long first;
    private long count;
    private long slots;

    /** Whether this leader's value is still the elements of its source, and not a partial result in {@link #OWN}. */
    private boolean isInSource;

    DoublingReduce(Relay relay) {
        this.relay = relay;
        this.hosts = relay.hosts;
        this.scratch = relay.leaderScratch;
        this.pieceBytes = pieceBytes(hosts, relay.bufferBytes);
        this.paired = Integer.highestOneBit(hosts.count());
        this.isAlone = hosts.size(hosts.mine) == 1 && hosts.count() > 1;
    }

    /**
     * The size of a piece. The outgoing buffer must hold one from each member of a host, and the incoming buffer one
     * for each slot.
     */
    static long pieceBytes(Hosts hosts, long bufferBytes) {
        int slots = 1 + Integer.SIZE - Integer.numberOfLeadingZeros(hosts.count() - 1);
        return (bufferBytes / Math.max(hosts.maxHostSize, slots)) & -64;
    }

    @Override
    public void run(Call call) {
        long most = pieceBytes / call.accumulator().partialBytes();
        for (first = 0; first == 0 || first < call.count(); first += most) {
            count = Math.min(most, call.count() - first);
            slots = relay.begin(call);
            step(call);
        }
    }

    private void step(Call call) {
        if (!relay.isLeader()) {
            Segments.copy(
                    scratch,
                    relay.outgoing + hosts.local * pieceBytes,
                    call.source().segment(),
                    sourceAt(call, 0),
                    count * call.type().bytes());
        }
        if (relay.syncOnHost()) {
            isInSource = isAlone;
            if (!isAlone) {
                combineMembers(call);
            }
            if (combineHosts(call)) {
                return;
            }
            relay.release();
        }
        Accumulator sum = call.accumulator();
        for (long at = 0; at < count; at += Accumulator.BLOCK) {
            sum.startPartial(scratch, slots + at * sum.partialBytes(), blockAt(at));
            storeResult(call, at);
        }
    }

    private long sourceAt(Call call, long at) {
        return call.sourceOffset() + (first + at) * call.type().bytes();
    }

    private int blockAt(long at) {
        return (int) Math.min(Accumulator.BLOCK, count - at);
    }

    private void storeResult(Call call, long at) {
        call.accumulator()
                .store(
                        call.dest().segment(),
                        call.destOffset() + (first + at) * call.type().bytes());
    }

    private void combineMembers(Call call) {
        Accumulator sum = call.accumulator();
        for (long at = 0; at < count; at += Accumulator.BLOCK) {
            sum.start(call.source().segment(), sourceAt(call, at), blockAt(at));
            for (int local = 1; local < hosts.size(hosts.mine); local++) {
                sum.load(
                        scratch,
                        relay.outgoing + local * pieceBytes + at * call.type().bytes());
                sum.merge();
            }
            sum.storePartial(scratch, slots + at * sum.partialBytes());
        }
    }

    /** Returns true if the result is in dest, and false if it is in {@link #OWN}. */
    private boolean combineHosts(Call call) {
        int me = hosts.mine;
        int extraSlot = 1 + Integer.numberOfTrailingZeros(paired);
        if (me >= paired) {
            send(call, me - paired, extraSlot);
            relay.await(me - paired, OWN);
            return false;
        }
        if (hasExtra(me)) {
            receive(call, me + paired, extraSlot, hosts.size(me + paired) == 1, false);
        }
        boolean endsInDest = isAlone && !hasExtra(me);
        for (int slot = 1, bit = 1; bit < paired; slot++, bit *= 2) {
            int partner = me ^ bit;
            boolean sendsSource = bit == 1 && hosts.size(partner) == 1 && !hasExtra(partner);
            send(call, partner, slot);
            receive(call, partner, slot, sendsSource, endsInDest && 2 * bit == paired);
        }
        if (hasExtra(me)) {
            send(call, me + paired, OWN);
        }
        return endsInDest;
    }

    private boolean hasExtra(int host) {
        return host + paired < hosts.count();
    }

    private void send(Call call, int host, int slot) {
        long to = slots + slot * pieceBytes;
        if (isInSource) {
            relay.send(
                    host,
                    slot,
                    to,
                    call.source(),
                    sourceAt(call, 0),
                    count * call.type().bytes());
        } else {
            relay.send(host, slot, to, slots, count * call.accumulator().partialBytes());
        }
    }

    /**
     * Waits for a host's value, and combines it with this one's.
     *
     * @param isSource whether it is elements of that host's source, and not a partial result
     */
    private void receive(Call call, int host, int slot, boolean isSource, boolean isResult) {
        relay.await(host, slot);
        Accumulator sum = call.accumulator();
        MemorySegment own = isInSource ? call.source().segment() : scratch;
        for (long at = 0; at < count; at += Accumulator.BLOCK) {
            long ownAt = isInSource ? sourceAt(call, at) : slots + at * sum.partialBytes();
            long theirsAt =
                    slots + slot * pieceBytes + at * (isSource ? call.type().bytes() : sum.partialBytes());
            if (hosts.mine < host) {
                start(sum, own, ownAt, isInSource, blockAt(at));
                load(sum, scratch, theirsAt, isSource);
            } else {
                start(sum, scratch, theirsAt, isSource, blockAt(at));
                load(sum, own, ownAt, isInSource);
            }
            sum.merge();
            if (isResult) {
                storeResult(call, at);
            } else {
                sum.storePartial(scratch, slots + at * sum.partialBytes());
            }
        }
        isInSource = false;
    }

    private static void start(Accumulator sum, MemorySegment memory, long offset, boolean isSource, int elements) {
        if (isSource) {
            sum.start(memory, offset, elements);
        } else {
            sum.startPartial(memory, offset, elements);
        }
    }

    private static void load(Accumulator sum, MemorySegment memory, long offset, boolean isSource) {
        if (isSource) {
            sum.load(memory, offset);
        } else {
            sum.loadPartial(memory, offset);
        }
    }
}
