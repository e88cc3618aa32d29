package org.oshmem.runtime;

import static org.oshmem.runtime.TeamCollectives.array;

import org.oshmem.NonBlockingTeam;
import org.oshmem.Op;
import org.oshmem.Request;
import org.oshmem.Span;
import org.oshmem.Symmetric;
import org.oshmem.spi.Collective;

/** Checks a collective's arguments now, and leaves the blocking call to the team's {@link Background}. */
record BackgroundTeam(RuntimeTeam team) implements NonBlockingTeam {
    private Request start(String name, Runnable call) {
        team.checkOpen(name);
        return team.background.submit(call);
    }

    @Override
    public Request sync() {
        return start("sync", team::sync);
    }

    @Override
    public Request barrier() {
        team.pe.quiet();
        return start("barrier", team::sync);
    }

    @Override
    public <T> Request broadcast(Symmetric<T> dest, Symmetric<T> source, long count, int root) {
        team.checkBroadcast(array(dest), array(source), count, root);
        return start("broadcast", () -> team.broadcast(dest, source, count, root));
    }

    @Override
    public <T> Request collect(Symmetric<T> dest, Symmetric<T> source, long count) {
        team.checkCollect(array(dest), array(source), count);
        return start("collect", () -> team.collect(dest, source, count));
    }

    @Override
    public <T> Request fcollect(Symmetric<T> dest, Symmetric<T> source, long count) {
        team.checkFcollect(array(dest), array(source), count);
        return start("fcollect", () -> team.fcollect(dest, source, count));
    }

    @Override
    public <T> Request alltoall(Symmetric<T> dest, Symmetric<T> source, long count) {
        team.checkAlltoalls("alltoall", array(dest), array(source), 1, 1, count, false);
        return start("alltoall", () -> team.alltoall(dest, source, count));
    }

    @Override
    public <T> Request alltoalls(
            Symmetric<T> dest, Symmetric<T> source, long destStride, long sourceStride, long count) {
        team.checkAlltoalls("alltoalls", array(dest), array(source), destStride, sourceStride, count, false);
        return start("alltoalls", () -> team.alltoalls(dest, source, destStride, sourceStride, count));
    }

    @Override
    public <T> Request alltoallv(Span<T> dest, long[] recvCounts, Span<T> source, long[] sendCounts) {
        VariableAlltoall.check(team, (View<T>) dest, recvCounts, (View<T>) source, sendCounts);
        return start("alltoallv", () -> team.alltoallv(dest, recvCounts, source, sendCounts));
    }

    @Override
    public <T> Request reduce(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        team.checkReduction("reduce", Collective.REDUCE, op, array(dest), array(source), count);
        return start("reduce", () -> team.reduce(op, dest, source, count));
    }

    @Override
    public <T> Request reduceScatter(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        team.checkReduction("reduceScatter", Collective.REDUCE_SCATTER, op, array(dest), array(source), count);
        return start("reduceScatter", () -> team.reduceScatter(op, dest, source, count));
    }

    @Override
    public <T> Request inscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        team.checkReduction("inscan", Collective.INSCAN, op, array(dest), array(source), count);
        return start("inscan", () -> team.inscan(op, dest, source, count));
    }

    @Override
    public <T> Request exscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        team.checkReduction("exscan", Collective.EXSCAN, op, array(dest), array(source), count);
        return start("exscan", () -> team.exscan(op, dest, source, count));
    }
}
