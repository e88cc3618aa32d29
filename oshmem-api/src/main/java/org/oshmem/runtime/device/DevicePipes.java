package org.oshmem.runtime.device;

import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.message.Message;
import org.oshmem.spi.GpuKernels;

/** A team's pipes on the GPU. Launches share their memory, so they keep their order whatever their streams. */
final class DevicePipes {
    private final GpuKernels.Pipes pipes;
    private final StreamOrder order;

    DevicePipes(GpuKernels.Pipes pipes, StreamOrder order) {
        this.pipes = pipes;
        this.order = order;
    }

    void enqueue(Message[] messages, int count, RuntimeStream stream) {
        stream.awaitRoom(stream);
        synchronized (this) {
            stream.follow(order);
            for (int i = 0; i < count; i++) {
                Message message = messages[i];
                AbstractSpan<?> span = message.span();
                pipes.add(
                        message.isSend(),
                        message.peer(),
                        span.memory,
                        span.at(message.index()),
                        span.type,
                        message.count());
            }
            pipes.launch(stream.queue);
        }
    }
}
