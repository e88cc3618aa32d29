package org.oshmem.runtime.team;

import org.oshmem.NonBlockingTeam;
import org.oshmem.Op;
import org.oshmem.Request;
import org.oshmem.Span;
import org.oshmem.Symmetric;
import org.oshmem.runtime.access.ContextCore;
import org.oshmem.runtime.collective.CollectiveQueue;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.message.VariableAlltoall;
import org.oshmem.spi.Collective;

/** Checks a collective's arguments now, and leaves the blocking call to the team's {@link CollectiveQueue}. */
record RuntimeNonBlockingTeam(RuntimeTeam team, ContextCore defaultContext) implements NonBlockingTeam {
    private Request start(String name, Runnable call) {
        team.core.checkOpen(name);
        return team.core.queue.submit(call);
    }

    @Override
    public Request sync() {
        return start("sync", team::sync);
    }

    @Override
    public Request barrier() {
        defaultContext.quiet();
        return start("barrier", team::sync);
    }

    @Override
    public <T> Request broadcast(Symmetric<T> dest, Symmetric<T> source, long count, int root) {
        team.collectives().checkBroadcast(dest, source, count, root);
        return start("broadcast", () -> team.broadcast(dest, source, count, root));
    }

    @Override
    public <T> Request collect(Symmetric<T> dest, Symmetric<T> source, long count) {
        team.collectives().checkCollect(dest, source, count);
        return start("collect", () -> team.collect(dest, source, count));
    }

    @Override
    public <T> Request fcollect(Symmetric<T> dest, Symmetric<T> source, long count) {
        team.collectives().checkFcollect(dest, source, count);
        return start("fcollect", () -> team.fcollect(dest, source, count));
    }

    @Override
    public <T> Request alltoall(Symmetric<T> dest, Symmetric<T> source, long count) {
        team.collectives().checkAlltoalls("alltoall", dest, source, 1, 1, count);
        return start("alltoall", () -> team.alltoall(dest, source, count));
    }

    @Override
    public <T> Request alltoalls(
            Symmetric<T> dest, Symmetric<T> source, long destStride, long sourceStride, long count) {
        team.collectives().checkAlltoalls("alltoalls", dest, source, destStride, sourceStride, count);
        return start("alltoalls", () -> team.alltoalls(dest, source, destStride, sourceStride, count));
    }

    @Override
    public <T> Request alltoallv(Span<T> dest, long[] recvCounts, Span<T> source, long[] sendCounts) {
        VariableAlltoall.check(team.core, (AbstractSpan<T>) dest, recvCounts, (AbstractSpan<T>) source, sendCounts);
        return start("alltoallv", () -> team.alltoallv(dest, recvCounts, source, sendCounts));
    }

    @Override
    public <T> Request reduce(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        team.collectives().checkReduction("reduce", Collective.REDUCE, op, dest, source, count);
        return start("reduce", () -> team.reduce(op, dest, source, count));
    }

    @Override
    public <T> Request reduceScatter(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        team.collectives().checkReduction("reduceScatter", Collective.REDUCE_SCATTER, op, dest, source, count);
        return start("reduceScatter", () -> team.reduceScatter(op, dest, source, count));
    }

    @Override
    public <T> Request inscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        team.collectives().checkReduction("inscan", Collective.INSCAN, op, dest, source, count);
        return start("inscan", () -> team.inscan(op, dest, source, count));
    }

    @Override
    public <T> Request exscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        team.collectives().checkReduction("exscan", Collective.EXSCAN, op, dest, source, count);
        return start("exscan", () -> team.exscan(op, dest, source, count));
    }
}
