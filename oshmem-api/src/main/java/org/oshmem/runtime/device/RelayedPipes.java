package org.oshmem.runtime.device;

import java.util.ArrayList;
import java.util.List;
import org.oshmem.ElementType;
import org.oshmem.runtime.relay.Channel;
import org.oshmem.runtime.relay.Task;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuTeam;
import org.oshmem.spi.Group;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;

/**
 * Side pipes that the relay carries, even within an island, so that they need no kernel. The receiver
 * answers a header on a second channel, so that a sender too is seen to wait for its
 * peer.
 */
final class RelayedPipes implements GpuTeam.SidePipes {
    private static final class Batch {
        final Channel channel;
        final List<Task.Message> messages = new ArrayList<>();
        boolean isStarted;

        Batch(Channel channel) {
            this.channel = channel;
        }

        void start(Gpu.Stream stream) {
            isStarted = !messages.isEmpty();
            if (isStarted) {
                Task task = new Task.Messages(List.copyOf(messages));
                messages.clear();
                channel.start(stream, task);
            }
        }

        void await(Gpu.Stream stream) {
            if (isStarted) {
                isStarted = false;
                channel.await(stream);
            }
        }
    }

    private final Group team;
    private final Batch forth;
    private final Batch answers;

    RelayedPipes(Group team, Channel forth, Channel answers) {
        this.team = team;
        this.forth = new Batch(forth);
        this.answers = new Batch(answers);
    }

    @Override
    public void add(boolean sends, int member, Memory memory, long offset, ElementType<?> type, long count) {
        forth.messages.add(new Task.Message(sends, team.worldPe(member), memory.address() + offset, type, count, 0));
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
        long address = sends ? source.address() + sourceOffset : dest.address() + destOffset;
        forth.messages.add(new Task.Message(sends, team.worldPe(member), address, ElementType.BYTE, bytes, signature));
    }

    @Override
    public void addHeader(boolean sends, int member, Memory memory, ElementType<?> type, long count) {
        int pe = team.worldPe(member);
        forth.messages.add(new Task.Message(sends, pe, memory.address(), type, count, true, 0));
        answers.messages.add(new Task.Message(!sends, pe, memory.address(), ElementType.BYTE, 0, 0));
    }

    @Override
    public void start(Gpu.Stream stream) {
        try {
            forth.start(stream);
            answers.start(stream);
        } finally {
            answers.messages.clear();
        }
    }

    @Override
    public void await(Gpu.Stream stream) {
        forth.await(stream);
        answers.await(stream);
    }
}
