package org.oshmem.itests.model;

import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceGraph;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.StreamTeam;

/** Makes a {@link CollectiveModel}'s calls on a stream: as they are, or through a graph. */
public record StreamCalls(DeviceStream stream, boolean captures, SymmetricLongs sent, SymmetricLongs received) {
    interface Call {
        void enqueue(StreamTeam team, SymmetricLongs sent, SymmetricLongs received);
    }

    /** Collective. */
    public static StreamCalls of(Shmem shmem, boolean captures) {
        Device gpu = shmem.device();
        return new StreamCalls(
                gpu.createStream(), captures, gpu.mallocLongs(shmem.nPes()), gpu.mallocLongs(shmem.nPes()));
    }

    public void run(Team team, long[] sendCounts, long[] recvCounts, Call call) {
        Runnable enqueue = () -> call.enqueue(team.on(stream), sent, received);
        try (DeviceGraph graph = captures ? stream.capture(enqueue) : null) {
            sent.copyFrom(Span.of(sendCounts)); // after the capture, which must not have read them
            if (captures) {
                graph.launch(stream);
            } else {
                enqueue.run();
            }
        }
        stream.synchronize();
        Span.of(recvCounts).copyFrom(received.slice(0, recvCounts.length));
    }
}
