package org.oshmem.runtime.device;

import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Set;
import org.oshmem.device.DeviceGraph;
import org.oshmem.device.DeviceStream;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.memory.SymmetricArray;
import org.oshmem.spi.Gpu;

/**
 * A captured graph. It remembers the arrays and teams that its work uses, and each launch checks that they are still
 * open.
 */
final class RuntimeGraph implements DeviceGraph {
    /** What the work has used so far, while a stream is being captured. */
    static final class Uses {
        final Set<SymmetricArray<?>> arrays = Collections.newSetFromMap(new IdentityHashMap<>());
        final Set<TeamCore> teams = new HashSet<>();
        final Set<StreamOrder> orders = new HashSet<>();
    }

    private final RuntimeDevice device;
    private final Gpu.Graph graph;
    private final SymmetricArray<?>[] arrays;
    private final TeamCore[] teams;
    private final StreamOrder[] orders;
    private boolean closed;

    RuntimeGraph(RuntimeDevice device, Gpu.Graph graph, Uses uses) {
        this.device = device;
        this.graph = graph;
        this.arrays = uses.arrays.toArray(SymmetricArray<?>[]::new);
        this.teams = uses.teams.toArray(TeamCore[]::new);
        this.orders = uses.orders.toArray(StreamOrder[]::new);
    }

    @Override
    public void launch(DeviceStream target) {
        RuntimeStream stream = RuntimeStream.of(target, "launch", device.health);
        Health health = device.health;
        if (stream.queue.isCapturing()) {
            throw new IllegalStateException(
                    Errors.at("launch", health) + "a graph cannot be launched inside a capture");
        }
        for (SymmetricArray<?> array : arrays) {
            array.checkUsable("launch", "an array of the graph", health);
        }
        for (TeamCore team : teams) {
            team.checkOpen("launch");
        }
        stream.awaitRoom(stream);
        synchronized (this) {
            if (closed) {
                throw new IllegalStateException(Errors.at("launch", health) + "the graph is closed");
            }
            for (StreamOrder order : orders) {
                order.next(stream.queue);
            }
            device.carriers.wake();
            graph.launch(stream.queue);
        }
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            device.forget(this);
            graph.close();
        }
    }
}
