package org.oshmem.runtime;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.oshmem.ElementType;
import org.oshmem.Symmetric;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceStream;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Waiter;

/** A PE's GPU: its heap and its streams. */
final class RuntimeDevice implements Device {
    private final Pe pe;
    private final Gpu gpu;
    private final Heap heap;
    private final Set<RuntimeStream> streams = ConcurrentHashMap.newKeySet();

    RuntimeDevice(Pe pe, Fabric fabric, Registry registry) {
        this.pe = pe;
        this.gpu = fabric.gpu();
        this.heap = new Heap(pe, fabric, registry);
        pe.onRelease(() -> streams.forEach(RuntimeStream::release));
    }

    @Override
    public String name() {
        return gpu.name();
    }

    @Override
    public <T> Symmetric<T> malloc(ElementType<T> type, long count) {
        return heap.allocate(type, count);
    }

    @Override
    public DeviceStream createStream() {
        pe.health().check("createStream");
        RuntimeStream stream = new RuntimeStream(pe, gpu.createStream(), streams::remove);
        streams.add(stream);
        return stream;
    }

    Gpu.Stream defaultStream() {
        return gpu.defaultStream();
    }

    void awaitStreams(Waiter waiter) {
        for (RuntimeStream stream : streams) {
            awaitIdle(stream.queue(), waiter);
        }
    }

    static void awaitIdle(Gpu.Stream stream, Waiter waiter) {
        for (long state = Waiter.START; !stream.isIdle(); ) {
            state = waiter.idle(state, Waiter.ANY_PE);
        }
    }

    static void awaitRoom(Gpu.Stream stream, Waiter waiter) {
        for (long state = Waiter.START; !stream.hasRoom(); ) {
            state = waiter.idle(state, Waiter.ANY_PE);
        }
    }
}
