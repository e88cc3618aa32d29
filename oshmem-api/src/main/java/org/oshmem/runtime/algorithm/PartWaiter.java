package org.oshmem.runtime.algorithm;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.Waiter;
import org.oshmem.spi.Words;

/** The waits of some members of a group are the whole group's, so the stall detector sees them as the program's call. */
final class PartWaiter implements Waiter {
    private final Waiter whole;
    private final int[] members;

    PartWaiter(Waiter whole, int[] members) {
        this.whole = whole;
        this.members = members;
    }

    @Override
    public long idle(long state, int pe) {
        return whole.idle(state, inWhole(pe));
    }

    @Override
    public void awaitEqual(Words words, int index, long value, int pe) {
        whole.awaitEqual(words, index, value, inWhole(pe));
    }

    @Override
    public void awaitEqual(MemorySegment memory, long offset, long value, int pe) {
        whole.awaitEqual(memory, offset, value, inWhole(pe));
    }

    @Override
    public void awaitAtLeast(MemorySegment memory, long offset, long value, int pe) {
        whole.awaitAtLeast(memory, offset, value, inWhole(pe));
    }

    private int inWhole(int pe) {
        return pe == ANY_PE ? pe : members[pe];
    }
}
