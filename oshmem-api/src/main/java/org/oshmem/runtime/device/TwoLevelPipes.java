package org.oshmem.runtime.device;

import org.oshmem.ElementType;
import org.oshmem.runtime.relay.Channel;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.Group;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;

/** The pipes of a team of several islands: a kernel carries the messages within this one, and the relay the others. */
final class TwoLevelPipes implements GpuKernels.Pipes {

    private final Island island;
    private final GpuKernels.Pipes near;
    private final RelayedMessages far;

    TwoLevelPipes(Group team, Island island, GpuKernels.Pipes near, Channel far) {

        this.island = island;
        this.near = near;
        this.far = new RelayedMessages(team, far);
    }

    @Override
    public void add(boolean sends, int member, Memory memory, long offset, ElementType<?> type, long count) {
        if (island.numberOf(member) == Island.ELSEWHERE) {
            far.add(sends, member, memory, offset, type, count);
        } else {
            near.add(sends, island.numberOf(member), memory, offset, type, count);
        }
    }

    @Override
    public void add(
            boolean sends,
            int member,
            Region dest,
            long destOffset,
            Region source,
            long sourceOffset,
            long bytes,
            long signature) {
        if (island.numberOf(member) == Island.ELSEWHERE) {
            far.addBlock(sends, member, sends ? source : dest, sends ? sourceOffset : destOffset, bytes, signature);
        } else {
            near.add(sends, island.numberOf(member), dest, destOffset, source, sourceOffset, bytes, signature);
        }
    }

    /** The two levels run side by side, since a peer of one may be waiting for a message of the other. */
    @Override
    public void launch(Gpu.Stream stream) {
        far.start(stream);
        try {
            near.launch(stream);
        } finally {
            far.await(stream);
        }
    }
}
