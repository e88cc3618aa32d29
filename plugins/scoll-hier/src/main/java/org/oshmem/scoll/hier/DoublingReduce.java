package org.oshmem.scoll.hier;

import org.oshmem.spi.Accumulator;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;

/**
 * Each leader reduces its host's data, and the leaders combine their results by recursive doubling. Hosts beyond the
 * largest power of two send theirs to a partner first, and get the final result from it. The lower-numbered host is
 * always the left operand, so all get bit-identical results. Large arrays are reduced piece by piece.
 */
record DoublingReduce(Relay relay) implements Algorithm {
    /** The slot that holds a leader's own partial result, and finally the full one. */
    private static final int OWN = 0;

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
        long most =
                pieceBytes(relay.hosts, relay.bufferBytes) / call.accumulator().partialBytes();
        for (long first = 0; first == 0 || first < call.count(); first += most) {
            step(call, first, Math.min(most, call.count() - first));
        }
    }

    private void step(Call call, long first, long count) {
        Accumulator sum = call.accumulator();
        long width = call.type().bytes();
        long piece = pieceBytes(relay.hosts, relay.bufferBytes);
        long slots = relay.begin(call);
        long own = call.sourceOffset() + first * width;
        if (!relay.isLeader()) {
            Segments.copy(
                    relay.leaderScratch,
                    relay.outgoing + relay.hosts.local * piece,
                    call.source().segment(),
                    own,
                    count * width);
        }
        if (relay.syncOnHost()) {
            for (long at = 0; at < count; at += Accumulator.BLOCK) {
                sum.start(call.source().segment(), own + at * width, blockAt(at, count));
                for (int local = 1; local < relay.hosts.size(relay.hosts.mine); local++) {
                    sum.load(relay.leaderScratch, relay.outgoing + local * piece + at * width);
                    sum.merge();
                }
                sum.storePartial(relay.leaderScratch, slots + at * sum.partialBytes());
            }
            combineHosts(sum, slots, piece, count);
            relay.release();
        }
        for (long at = 0; at < count; at += Accumulator.BLOCK) {
            sum.startPartial(relay.leaderScratch, slots + at * sum.partialBytes(), blockAt(at, count));
            sum.store(call.dest().segment(), call.destOffset() + (first + at) * width);
        }
    }

    private static int blockAt(long at, long count) {
        return (int) Math.min(Accumulator.BLOCK, count - at);
    }

    private void combineHosts(Accumulator sum, long slots, long piece, long count) {
        int me = relay.hosts.mine;
        int paired = Integer.highestOneBit(relay.hosts.count());
        int extraSlot = 1 + Integer.numberOfTrailingZeros(paired);
        long bytes = count * sum.partialBytes();
        if (me >= paired) {
            relay.send(me - paired, extraSlot, slots + extraSlot * piece, slots, bytes);
            relay.await(me - paired, OWN);
            return;
        }
        boolean hasExtra = me + paired < relay.hosts.count();
        if (hasExtra) {
            relay.await(me + paired, extraSlot);
            merge(sum, slots, slots, slots + extraSlot * piece, count);
        }
        for (int slot = 1, bit = 1; bit < paired; slot++, bit *= 2) {
            long theirs = slots + slot * piece;
            relay.send(me ^ bit, slot, theirs, slots, bytes);
            relay.await(me ^ bit, slot);
            merge(sum, slots, (me & bit) == 0 ? slots : theirs, (me & bit) == 0 ? theirs : slots, count);
        }
        if (hasExtra) {
            relay.send(me + paired, OWN, slots, slots, bytes);
        }
    }

    private void merge(Accumulator sum, long into, long left, long right, long count) {
        for (long at = 0; at < count; at += Accumulator.BLOCK) {
            long offset = at * sum.partialBytes();
            sum.startPartial(relay.leaderScratch, left + offset, blockAt(at, count));
            sum.loadPartial(relay.leaderScratch, right + offset);
            sum.merge();
            sum.storePartial(relay.leaderScratch, into + offset);
        }
    }
}
