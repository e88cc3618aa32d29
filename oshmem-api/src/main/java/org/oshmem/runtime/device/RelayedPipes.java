package org.oshmem.runtime.device;

import org.oshmem.ElementType;
import org.oshmem.runtime.relay.Channel;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuTeam;
import org.oshmem.spi.Group;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;

/**
 * Side pipes that the relay carries, even within an island, so that they need no kernel. The receiver answers a header on
 * a second channel, so that a sender too is seen to wait for its peer.
 */
final class RelayedPipes implements GpuTeam.SidePipes {
    private final RelayedMessages forth;
    private final RelayedMessages answers;

    RelayedPipes(Group team, Channel forth, Channel answers) {
        this.forth = new RelayedMessages(team, forth);
        this.answers = new RelayedMessages(team, answers);
    }

    @Override
    public void add(boolean sends, int member, Memory memory, long offset, ElementType<?> type, long count) {
        forth.add(sends, member, memory, offset, type, count);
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
        forth.addBlock(sends, member, sends ? source : dest, sends ? sourceOffset : destOffset, bytes, signature);
    }

    @Override
    public void addHeader(boolean sends, int member, Memory memory, ElementType<?> type, long count) {
        forth.addHeader(sends, member, memory, type, count);
        answers.add(!sends, member, memory, 0, ElementType.BYTE, 0);
    }

    @Override
    public void start(Gpu.Stream stream) {
        try {
            forth.start(stream);
            answers.start(stream);
        } finally {
            answers.discard();
        }
    }

    @Override
    public void await(Gpu.Stream stream) {
        forth.await(stream);
        answers.await(stream);
    }
}
