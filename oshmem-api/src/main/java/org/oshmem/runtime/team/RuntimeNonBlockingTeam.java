package org.oshmem.runtime.team;

import org.oshmem.NonBlockingTeam;
import org.oshmem.Op;
import org.oshmem.Request;
import org.oshmem.Span;
import org.oshmem.Symmetric;
import org.oshmem.runtime.access.ContextCore;
import org.oshmem.runtime.collective.CollectiveChecks;
import org.oshmem.runtime.collective.CollectiveQueue;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.Operands;
import org.oshmem.runtime.message.VariableAlltoall;
import org.oshmem.spi.Collective;

/** Checks a collective's arguments now, and leaves the blocking call to the team's {@link CollectiveQueue}. */
record RuntimeNonBlockingTeam(RuntimeTeam team, ContextCore defaultContext) implements NonBlockingTeam {
    private CollectiveChecks checks(String name) {
        team.core.checkOpen(name);
        return team.collectives().checks;
    }

    private Request start(String name, Runnable call) {
        return team.core.queue.submit(name, false, call);
    }

    @Override
    public Request sync() {
        team.core.checkOpen("sync");
        return start("sync", team::sync);
    }

    @Override
    public Request barrier() {
        team.core.checkOpen("barrier");
        defaultContext.quiet();
        return start("barrier", team::sync);
    }

    @Override
    public <T> Request broadcast(Symmetric<T> dest, Symmetric<T> source, long count, int root) {
        checks("broadcast").broadcast(dest, source, count, root);
        return start("broadcast", () -> team.broadcast(dest, source, count, root));
    }

    @Override
    public <T> Request collect(Symmetric<T> dest, Symmetric<T> source, long count) {
        checks("collect").collect(dest, source, count);
        return team.core.queue.submit("collect", true, () -> team.collect(dest, source, count));
    }

    @Override
    public <T> Request fcollect(Symmetric<T> dest, Symmetric<T> source, long count) {
        checks("fcollect").fcollect(dest, source, count);
        return start("fcollect", () -> team.fcollect(dest, source, count));
    }

    @Override
    public <T> Request alltoall(Symmetric<T> dest, Symmetric<T> source, long count) {
        checks("alltoall").alltoalls("alltoall", dest, source, 1, 1, count);
        return start("alltoall", () -> team.alltoall(dest, source, count));
    }

    @Override
    public <T> Request alltoalls(
            Symmetric<T> dest, Symmetric<T> source, long destStride, long sourceStride, long count) {
        checks("alltoalls").alltoalls("alltoalls", dest, source, destStride, sourceStride, count);
        return start("alltoalls", () -> team.alltoalls(dest, source, destStride, sourceStride, count));
    }

    @Override
    public <T> Request alltoallv(Span<T> dest, long[] recvCounts, Span<T> source, long[] sendCounts) {
        AbstractSpan<T> to = (AbstractSpan<T>) dest;
        AbstractSpan<T> from = (AbstractSpan<T>) source;
        VariableAlltoall.check(team.core, to, recvCounts, from, sendCounts);
        Operands.checkNotConfined("alltoallv", "dest", team.core.health, to);
        Operands.checkNotConfined("alltoallv", "source", team.core.health, from);
        long[] counts = sendCounts.clone(); // the counts that run must be those that were checked
        return team.core.queue.submit("alltoallv", true, () -> team.alltoallv(dest, recvCounts, source, counts));
    }

    @Override
    public <T> Request reduce(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        checks("reduce").reduction("reduce", Collective.REDUCE, op, dest, source, count);
        return start("reduce", () -> team.reduce(op, dest, source, count));
    }

    @Override
    public <T> Request reduceScatter(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        checks("reduceScatter").reduction("reduceScatter", Collective.REDUCE_SCATTER, op, dest, source, count);
        return start("reduceScatter", () -> team.reduceScatter(op, dest, source, count));
    }

    @Override
    public <T> Request inscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        checks("inscan").reduction("inscan", Collective.INSCAN, op, dest, source, count);
        return start("inscan", () -> team.inscan(op, dest, source, count));
    }

    @Override
    public <T> Request exscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        checks("exscan").reduction("exscan", Collective.EXSCAN, op, dest, source, count);
        return start("exscan", () -> team.exscan(op, dest, source, count));
    }
}
