package org.oshmem.runtime;

import org.oshmem.MessageGroup;
import org.oshmem.Op;
import org.oshmem.Symmetric;
import org.oshmem.SymmetricLongs;
import org.oshmem.device.StreamTeam;
import org.oshmem.spi.Collective;

/** Hands a team's calls to it with a stream. */
record TeamOnStream(RuntimeTeam team, RuntimeStream stream) implements StreamTeam {
    private RuntimeStream open(String call) {
        stream.open(call).use(team);
        return stream;
    }

    private <T> SymmetricArray<T> array(Symmetric<T> symmetric) {
        SymmetricArray<T> array = TeamCollectives.array(symmetric);
        stream.note(array);
        return array;
    }

    @Override
    public void barrier() {
        team.barrier(open("barrier"));
    }

    @Override
    public <T> void broadcast(Symmetric<T> dest, Symmetric<T> source, long count, int root) {
        team.broadcast(array(dest), array(source), count, root, true, open("broadcast"));
    }

    @Override
    public <T> void fcollect(Symmetric<T> dest, Symmetric<T> source, long count) {
        team.fcollect(array(dest), array(source), count, open("fcollect"));
    }

    @Override
    public <T> long collect(Symmetric<T> dest, Symmetric<T> source, long count) {
        return team.collect(array(dest), array(source), count, open("collect"));
    }

    private <T> void reduction(
            String name, Collective kind, Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        team.reduction(name, kind, op, array(dest), array(source), count, open(name));
    }

    @Override
    public <T> void reduce(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        reduction("reduce", Collective.REDUCE, op, dest, source, count);
    }

    @Override
    public <T> void reduceScatter(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        reduction("reduceScatter", Collective.REDUCE_SCATTER, op, dest, source, count);
    }

    @Override
    public <T> void inscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        reduction("inscan", Collective.INSCAN, op, dest, source, count);
    }

    @Override
    public <T> void exscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        reduction("exscan", Collective.EXSCAN, op, dest, source, count);
    }

    @Override
    public <T> void alltoall(Symmetric<T> dest, Symmetric<T> source, long count) {
        team.alltoalls("alltoall", array(dest), array(source), 1, 1, count, open("alltoall"));
    }

    @Override
    public <T> void alltoalls(Symmetric<T> dest, Symmetric<T> source, long destStride, long sourceStride, long count) {
        team.alltoalls("alltoalls", array(dest), array(source), destStride, sourceStride, count, open("alltoalls"));
    }

    @Override
    public <T> void alltoallv(
            Symmetric<T> dest, SymmetricLongs recvCounts, Symmetric<T> source, SymmetricLongs sendCounts) {
        team.alltoallv(array(dest), array(recvCounts), array(source), array(sendCounts), open("alltoallv"));
    }

    @Override
    public MessageGroup exchange() {
        return team.exchange(open("exchange"));
    }
}
