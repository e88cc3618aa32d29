package org.oshmem.scoll.hier;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Call;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Words;

/**
 * Where one algorithm's messages arrive, each with a flag in a numbered slot. No member ends a step before all have begun
 * it, so none gets two ahead, and steps alternate between two banks with no acknowledgement. The banks start in the declared
 * scratch memory, and move to a larger region when a call needs that.
 */
final class Inbox {
    /** What a bank starts with. */
    static final long SMALL_BANK = 8 << 10;

    private static final long MIN_GROWN_BANK = 128 << 10;

    private final AlgorithmContext context;
    private final int slots;
    private Region region;
    private long start;
    private Words flags;
    private long bankBytes = SMALL_BANK;
    private long steps;
    private long flag;

    Inbox(AlgorithmContext context, int slots) {
        this.context = context;
        this.slots = slots;
        this.region = context.scratch();
        this.start = context.scratchOffset();
        this.flags = Words.of(region.segment(), start);
    }

    static long scratchBytes(int slots) {
        return flagBytes(slots) + 2 * SMALL_BANK;
    }

    private static long flagBytes(int slots) {
        return (2L * slots * Long.BYTES + Segments.FLAG_SPACING - 1) & -Segments.FLAG_SPACING;
    }

    /** The rounds in which the members that have heard double until they are {@code n}. */
    static int rounds(int n) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(n - 1);
    }

    boolean holds(long bytes) {
        return bytes <= bankBytes;
    }

    /** Begins a step, and returns where its bank starts. Collective unless it {@link #holds} that many bytes. */
    long begin(Call call, long bytes) {
        if (!holds(bytes)) {
            bankBytes = Math.max(MIN_GROWN_BANK, Long.highestOneBit(bytes - 1) << 1);
            region = context.createScratch(flagBytes(slots) + 2 * bankBytes);
            start = 0;
            flags = Words.of(region.segment(), 0);
        }
        flag = call.stamp() + ++steps;
        return start + flagBytes(slots) + (steps & 1) * bankBytes;
    }

    Region region() {
        return region;
    }

    MemorySegment memory() {
        return region.segment();
    }

    void send(int pe, int slot, long to, Memory source, long from, long bytes) {
        context.spml().post(region, to, source, bytes == 0 ? 0 : from, bytes, flagOffset(slot), flag, pe);
    }

    /** Sends a part of this member's dest to the same place in another's. A slot takes only this kind of message, or none. */
    void share(int pe, int slot, Region dest, long at, long bytes) {
        context.spml().putSignal(dest, at, dest, at, bytes, AtomicOp.SWAP, region, flagOffset(slot), flag, pe);
    }

    /** Acquire; pairs with the flag of the sender's {@link #send} or {@link #share}, as does {@link #await}. */
    boolean has(int slot) {
        return flags.getAcquire(index(slot)) == flag;
    }

    void await(int pe, int slot) {
        context.waiter().awaitEqual(flags, index(slot), flag, pe);
    }

    private int index(int slot) {
        return (int) (steps & 1) * slots + slot;
    }

    private long flagOffset(int slot) {
        return start + (long) index(slot) * Long.BYTES;
    }
}
