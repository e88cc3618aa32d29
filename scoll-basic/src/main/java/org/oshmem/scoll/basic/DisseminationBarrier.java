package org.oshmem.scoll.basic;

import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Call;
import org.oshmem.spi.Group;
import org.oshmem.spi.Segments;

/**
 * Dissemination barrier (Hensgen, Finkel and Manber, 1988): ceil(log2 n) rounds for any n. In round k each PE signals
 * the PE 2^k ahead of it and waits for the one 2^k behind.
 *
 * <p>A peer can be one barrier ahead, never two, so alternating between two sets of flags avoids any reset.
 */
final class DisseminationBarrier implements Algorithm {
    private final AlgorithmContext context;
    private long passes;

    DisseminationBarrier(AlgorithmContext context) {
        this.context = context;
    }

    static long scratchBytes(Group group) {
        int rounds = Integer.SIZE - Integer.numberOfLeadingZeros(group.nPes() - 1);
        return 2L * rounds * Segments.FLAG_SPACING;
    }

    @Override
    public void run(Call call) {
        int me = context.group().myPe();
        int n = context.group().nPes();
        long value = call.stamp() + ++passes; // an algorithm may pass several barriers in one call
        long flag = context.scratchOffset() + (passes & 1) * Segments.FLAG_SPACING;
        for (long distance = 1; distance < n; distance *= 2, flag += 2 * Segments.FLAG_SPACING) {
            context.spml()
                    .postAtomic(AtomicOp.SWAP, context.scratch(), flag, Long.BYTES, value, (int) ((me + distance) % n));
            // The wait's acquire load pairs with the atomic swap of the member behind.
            context.waiter().awaitEqual(context.scratch().segment(), flag, value, (int) ((me - distance + n) % n));
        }
    }
}
