package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.oshmem.Symmetric;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.StreamTeam;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Waiter;

/** A user's stream. Its waits watch for the job's failure, and for a member that will never join its collectives. */
final class RuntimeStream implements DeviceStream, Waiter, Backoff.Watch {
    private final Pe pe;
    private final Health health;
    private final Gpu.Stream queue;
    private final Consumer<RuntimeStream> onClose;
    private final Map<RuntimeTeam, StreamTeam> views = new ConcurrentHashMap<>();
    private volatile boolean closed;

    RuntimeStream(Pe pe, Gpu.Stream queue, Consumer<RuntimeStream> onClose) {
        this.pe = pe;
        this.health = pe.health();
        this.queue = queue;
        this.onClose = onClose;
    }

    Gpu.Stream queue() {
        return queue;
    }

    private Gpu.Stream open(String call) {
        health.check(call);
        if (closed) {
            throw new IllegalStateException(Errors.at(call, health) + "the stream is closed");
        }
        return queue;
    }

    StreamTeam viewOf(RuntimeTeam team, Health user) {
        if (user != health) {
            throw new IllegalArgumentException(
                    Errors.at("on", user) + "the stream belongs to another PE or job: " + pe);
        }
        open("on");
        StreamTeam view = views.get(team);
        return view != null ? view : views.computeIfAbsent(team, TeamView::new);
    }

    @Override
    public <T> void copy(Symmetric<T> dest, Symmetric<T> source, long count) {
        SymmetricArray<T> to = (SymmetricArray<T>) requireNonNull(dest, "dest");
        SymmetricArray<T> from = (SymmetricArray<T>) requireNonNull(source, "source");
        Operands.checkPair("copy", health, to, from, true);
        to.checkRange("copy", "dest", health, 0, count);
        from.checkRange("copy", "source", health, 0, count);
        Operands.checkApart("copy", health, to, 1, count, from, 1, count);
        RuntimeDevice.awaitRoom(open("copy"), this);
        queue.copy(to.region.address() + to.offset, from.region.address() + from.offset, count << to.shift);
    }

    @Override
    public void synchronize() {
        RuntimeDevice.awaitIdle(open("synchronize"), this);
        health.checkNow("synchronize"); // a failure also empties the stream
    }

    @Override
    public void close() {
        if (!closed) {
            try {
                if (!health.hasReportedFailure()) {
                    synchronize();
                }
            } finally {
                release();
            }
        }
    }

    synchronized void release() {
        if (!closed) {
            closed = true;
            onClose.accept(this);
            queue.close();
        }
    }

    @Override
    public long idle(long state, int member) {
        return pe.backoff().idle(state, member, this);
    }

    @Override
    public String describe() {
        return "a stream";
    }

    @Override
    public void inspect(int member, Backoff.LongWait wait) {
        for (RuntimeTeam team : views.keySet()) {
            team.inspect(member, wait);
        }
    }

    private final class TeamView implements StreamTeam {
        private final RuntimeTeam team;

        TeamView(RuntimeTeam team) {
            this.team = team;
        }

        @Override
        public <T> void alltoall(Symmetric<T> dest, Symmetric<T> source, long count) {
            team.alltoalls(
                    "alltoall",
                    TeamCollectives.array(dest),
                    TeamCollectives.array(source),
                    1,
                    1,
                    count,
                    open("alltoall"));
        }

        @Override
        public <T> void alltoalls(
                Symmetric<T> dest, Symmetric<T> source, long destStride, long sourceStride, long count) {
            team.alltoalls(
                    "alltoalls",
                    TeamCollectives.array(dest),
                    TeamCollectives.array(source),
                    destStride,
                    sourceStride,
                    count,
                    open("alltoalls"));
        }
    }
}
