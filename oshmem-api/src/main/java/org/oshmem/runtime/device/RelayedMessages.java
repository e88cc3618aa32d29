package org.oshmem.runtime.device;

import java.util.ArrayList;
import java.util.List;
import org.oshmem.ElementType;
import org.oshmem.runtime.relay.Channel;
import org.oshmem.runtime.relay.Task;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Group;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;

/** Collects a team's messages for one channel of the relay, and hands them over together. */
final class RelayedMessages {
    private final Group team;
    private final Channel channel;
    private final List<Task.Message> messages = new ArrayList<>();
    private boolean isStarted;

    RelayedMessages(Group team, Channel channel) {
        this.team = team;
        this.channel = channel;
    }

    void add(boolean sends, int member, Memory memory, long offset, ElementType<?> type, long count) {
        messages.add(new Task.Message(sends, team.worldPe(member), memory.address() + offset, type, count, 0));
    }

    /** A block of a collective, which has that signature. */
    void addBlock(boolean sends, int member, Region region, long offset, long bytes, long signature) {
        long address = region.address() + offset;
        messages.add(new Task.Message(sends, team.worldPe(member), address, ElementType.BYTE, bytes, signature));
    }

    void addHeader(boolean sends, int member, Memory memory, ElementType<?> type, long count) {
        messages.add(new Task.Message(sends, team.worldPe(member), memory.address(), type, count, true, 0));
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

    void discard() {
        messages.clear();
    }
}
