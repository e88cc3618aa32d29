package org.oshmem.scoll.hier;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.Accumulator;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.NonBlockingAlgorithm;
import org.oshmem.spi.Segments;

/**
 * Reduces by recursive doubling. Members beyond the largest power of two, the <em>extras</em>, send their data to a partner
 * first, and get the result from it. The lower-numbered member is always the left operand, so all get bit-identical
 * results. A first message holds elements of the source, and later ones partial results. Large arrays go piece by piece.
 */
final class DoublingReduce extends NonBlockingAlgorithm {
    // The slots: this member's partial result, or an extra's final one; an extra's elements; and one for each round.
    private static final int OWN = 0;
    private static final int EXTRA = 1;
    private static final int FIRST_ROUND = 2;

    private final Inbox inbox;
    private final int me;
    private final int n;
    private final int paired;
    private final int slots;
    private final long slotLimit;

    // The piece that is being reduced, where its slots lie, and the one that is awaited.
    private long first;
    private long count;
    private long bank;
    private long slotBytes;
    private int slot;

    DoublingReduce(AlgorithmContext context, long bufferBytes) {
        super(context);
        this.me = context.group().myPe();
        this.n = context.group().nPes();
        this.paired = Integer.highestOneBit(n);
        this.slots = slots(n);
        this.slotLimit = bufferBytes / slots & -128; // an even number of the largest partial results
        this.inbox = new Inbox(context, slots);
    }

    static int slots(int n) {
        return FIRST_ROUND + Integer.numberOfTrailingZeros(Integer.highestOneBit(n));
    }

    private long slotBytes(Call call) {
        return Math.min(slotLimit, call.count() * call.accumulator().partialBytes());
    }

    @Override
    public boolean canStart(Call call) {
        return inbox.holds(slots * slotBytes(call));
    }

    @Override
    public void start(Call call) {
        slotBytes = slotBytes(call);
        startPiece(call, 0);
    }

    private void startPiece(Call call, long at) {
        first = at;
        count = Math.min(slotBytes / call.accumulator().partialBytes(), call.count() - at);
        bank = inbox.begin(call, slots * slotBytes);
        slot = me >= paired ? OWN : hasExtra(me) ? EXTRA : FIRST_ROUND;
        if (slot != EXTRA) {
            int theirs = slot == OWN ? EXTRA : slot;
            inbox.send(
                    partner(),
                    theirs,
                    at(theirs),
                    call.source(),
                    call.sourceOffset() + bytes(call, at),
                    bytes(call, count));
        }
    }

    @Override
    public int progress(Call call) {
        if (!inbox.has(slot)) {
            return partner();
        } else if (slot == OWN) {
            Segments.copy(call.localDest(), bytes(call, first), inbox.memory(), at(OWN), bytes(call, count));
        } else {
            combine(call);
            if (++slot < slots) {
                inbox.send(
                        partner(),
                        slot,
                        at(slot),
                        inbox.region(),
                        at(OWN),
                        count * call.accumulator().partialBytes());
                return ADVANCED;
            } else if (hasExtra(me)) {
                inbox.send(
                        me + paired,
                        OWN,
                        at(OWN),
                        call.dest(),
                        call.destOffset() + bytes(call, first),
                        bytes(call, count));
            }
        }
        if (first + count == call.count()) {
            return DONE;
        }
        startPiece(call, first + count);
        return ADVANCED;
    }

    private int partner() {
        return slot < FIRST_ROUND ? me ^ paired : me ^ 1 << (slot - FIRST_ROUND);
    }

    private boolean hasExtra(int pe) {
        return pe + paired < n;
    }

    /** Whether that member's value is still the elements of its source when the awaited slot is filled. */
    private boolean isSource(int pe) {
        return slot == EXTRA || (slot == FIRST_ROUND && !hasExtra(pe));
    }

    private long at(int which) {
        return bank + which * slotBytes;
    }

    private static long bytes(Call call, long elements) {
        return elements * call.type().bytes();
    }

    private void combine(Call call) {
        Accumulator sum = call.accumulator();
        for (long done = 0; done < count; done += Accumulator.BLOCK) {
            int block = (int) Math.min(Accumulator.BLOCK, count - done);
            read(call, Math.min(me, partner()), done, block, true);
            read(call, Math.max(me, partner()), done, block, false);
            sum.merge();
            if (slot == slots - 1) {
                sum.store(call.localDest(), bytes(call, first + done));
            } else {
                sum.storePartial(inbox.memory(), at(OWN) + done * sum.partialBytes());
            }
        }
    }

    private void read(Call call, int pe, long done, int block, boolean isLeft) {
        Accumulator sum = call.accumulator();
        long start = at(pe == me ? OWN : slot);
        if (isSource(pe)) {
            MemorySegment memory = pe == me ? call.localSource() : inbox.memory();
            long offset = bytes(call, done) + (pe == me ? bytes(call, first) : start);
            if (isLeft) {
                sum.start(memory, offset, block);
            } else {
                sum.load(memory, offset);
            }
        } else if (isLeft) {
            sum.startPartial(inbox.memory(), start + done * sum.partialBytes(), block);
        } else {
            sum.loadPartial(inbox.memory(), start + done * sum.partialBytes());
        }
    }
}
