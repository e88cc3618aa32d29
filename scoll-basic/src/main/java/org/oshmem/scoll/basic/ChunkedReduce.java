package org.oshmem.scoll.basic;

import org.oshmem.spi.Accumulator;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Group;

/**
 * What the reductions share. They go a chunk at a time, through a <em>work</em> buffer of partial results in scratch
 * memory. So their memory is bounded, they work in place, and half precision is rounded only once.
 */
abstract class ChunkedReduce extends Links {
    private static final int CHUNK_BYTES = 16 << 10;

    private final long work;

    /** Where a peer's partial results wait to be combined. */
    private final long inbox;

    ChunkedReduce(AlgorithmContext context) {
        super(context);
        this.work = context.scratchOffset() + Links.scratchBytes(context.group());
        this.inbox = work + CHUNK_BYTES;
    }

    static long scratchBytes(Group group) {
        return Links.scratchBytes(group) + 2 * CHUNK_BYTES;
    }

    /** Leaves the reduction of the members' work buffers in each, with no peer still using this member's buffers. */
    abstract void reduce(Accumulator sum, int count);

    @Override
    public final void run(Call call) {
        Accumulator sum = call.accumulator();
        long width = call.type().bytes();
        int chunk = CHUNK_BYTES / sum.partialBytes();
        long first = 0;
        do {
            int count = (int) Math.min(chunk, call.count() - first);
            for (int i = 0; i < count; i += Accumulator.BLOCK) {
                sum.start(
                        call.source().segment(),
                        call.sourceOffset() + (first + i) * width,
                        Math.min(Accumulator.BLOCK, count - i));
                sum.storePartial(scratch.segment(), work + bytes(sum, i));
            }
            reduce(sum, count);
            for (int i = 0; i < count; i += Accumulator.BLOCK) {
                sum.startPartial(scratch.segment(), work + bytes(sum, i), Math.min(Accumulator.BLOCK, count - i));
                sum.store(call.dest().segment(), call.destOffset() + (first + i) * width);
            }
            first += chunk;
        } while (first < call.count());
    }

    private static long bytes(Accumulator sum, int elements) {
        return (long) elements * sum.partialBytes();
    }

    /** Where part {@code part} of {@code parts} starts. Even, so that no complex number is cut. */
    static int boundary(int count, int part, int parts) {
        return (int) Math.min(count, (count + 1L) / 2 * part / parts * 2);
    }

    /** Reads elements {@code from} to {@code to - 1} of a peer's work into the inbox. */
    final void fetch(Accumulator sum, int peer, int from, int to) {
        spml.get(scratch, inbox + bytes(sum, from), scratch, work + bytes(sum, from), bytes(sum, to - from), peer);
    }

    /** Reads them into the work buffer itself. */
    final void adopt(Accumulator sum, int peer, int from, int to) {
        spml.get(scratch, work + bytes(sum, from), scratch, work + bytes(sum, from), bytes(sum, to - from), peer);
    }

    /** Writes this member's work to a peer's inbox, or over its work. */
    final void send(Accumulator sum, int peer, int count, boolean isResult) {
        spml.put(scratch, isResult ? work : inbox, scratch, work, bytes(sum, count), peer);
        signal(peer);
    }

    /** Combines the inbox into the work. The lower member's goes on the left, so two partners get the same bits. */
    final void combine(Accumulator sum, int peer, int from, int to) {
        for (int i = from; i < to; i += Accumulator.BLOCK) {
            sum.startPartial(
                    scratch.segment(), (peer < me ? inbox : work) + bytes(sum, i), Math.min(Accumulator.BLOCK, to - i));
            sum.loadPartial(scratch.segment(), (peer < me ? work : inbox) + bytes(sum, i));
            sum.merge();
            sum.storePartial(scratch.segment(), work + bytes(sum, i));
        }
    }

    /** Waits until a peer's work is ready, and combines all of it. */
    final void absorb(Accumulator sum, int peer, int count) {
        await(peer);
        fetch(sum, peer, 0, count);
        combine(sum, peer, 0, count);
    }

    /** Offers this member's work to a peer, and takes the result from it. */
    final void delegate(Accumulator sum, int peer, int count) {
        meet(peer);
        adopt(sum, peer, 0, count);
        signal(peer);
    }
}
