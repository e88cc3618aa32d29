package org.oshmem.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.Symmetric;
import org.oshmem.spi.Collective;

/** A team's standard collectives. Each has its checks apart, so that a non-blocking call can make them at once. */
abstract class TeamCollectives extends TeamCore {
    /** For collect: this member's count, then everyone's. */
    private final View<Long> myCount;

    private final View<Long> counts;
    private final long[] blockStarts;

    TeamCollectives(
            Pe pe, Pe.Foundation foundation, long id, Members members, SymmetricRegion region, long countsOffset) {
        super(pe, foundation, id, members, region);
        this.myCount = new LocalSpan<>(ElementType.LONG, region, countsOffset, 1);
        this.counts = new LocalSpan<>(ElementType.LONG, region, countsOffset + Long.BYTES, members.size());
        this.blockStarts = new long[members.size() + 1];
    }

    static long countsBytes(int size) {
        return (size + 1L) * Long.BYTES;
    }

    static <T> SymmetricArray<T> array(Symmetric<T> array) {
        return (SymmetricArray<T>) requireNonNull(array, "dest or source");
    }

    @Override
    public final void sync() {
        sync("sync");
    }

    @Override
    public final void barrier() {
        checkOpen("barrier");
        pe.quiet();
        sync("sync");
    }

    /** All forms make the same call, so that members may mix them. */
    final void sync(String name) {
        enter(name);
        try {
            call.begin(members.isWorld() ? "barrierAll" : "barrier");
            run(Collective.BARRIER, true, null);
            progress.passedBarrier();
        } finally {
            exit();
        }
    }

    final void barrier(RuntimeStream stream) {
        enter("barrier");
        try {
            call.begin("a barrier on a stream");
            run(Collective.BARRIER, false, stream);
        } finally {
            exit();
        }
    }

    private void checkSpace(String name, View<?> to, View<?> from, @Nullable RuntimeStream stream) {
        if (stream != null) {
            Operands.checkPair(name, health, to, from, true);
        }
    }

    private void finish(Collective collective, View<?> dest, @Nullable RuntimeStream stream) {
        run(collective, dest.elements != null, stream);
        progress.finished(call.number(), stream == null && collective != Collective.BROADCAST);
    }

    /** Checks contiguous operands of so many blocks of {@code count}. */
    private void check(
            String name,
            SymmetricArray<?> to,
            int destBlocks,
            SymmetricArray<?> from,
            int sourceBlocks,
            long count,
            boolean mayBeSame) {
        checkOpen(name);
        Operands.checkPair(name, health, to, from, false);
        long destCount = Operands.total(name, health, count, destBlocks);
        long sourceCount = Operands.total(name, health, count, sourceBlocks);
        to.checkRange(name, "dest", health, 0, destCount);
        from.checkRange(name, "source", health, 0, sourceCount);
        if (!mayBeSame || to.offset != from.offset) {
            Operands.checkApart(name, health, to, 1, destCount, from, 1, sourceCount);
        }
    }

    @Override
    public final <T> void alltoall(Symmetric<T> dest, Symmetric<T> source, long count) {
        alltoalls("alltoall", array(dest), array(source), 1, 1, count, null);
    }

    @Override
    public final <T> void alltoalls(
            Symmetric<T> dest, Symmetric<T> source, long destStride, long sourceStride, long count) {
        alltoalls("alltoalls", array(dest), array(source), destStride, sourceStride, count, null);
    }

    final void checkAlltoalls(
            String name,
            SymmetricArray<?> to,
            SymmetricArray<?> from,
            long destStride,
            long sourceStride,
            long count,
            boolean onStream) {
        Operands.checkPair(name, health, to, from, onStream);
        long elements = Operands.total(name, health, count, members.size());
        to.checkStrided(name, "dest", health, destStride, 1, elements);
        from.checkStrided(name, "source", health, sourceStride, 1, elements);
        Operands.checkApart(name, health, to, destStride, elements, from, sourceStride, elements);
    }

    final void alltoalls(
            String name,
            SymmetricArray<?> to,
            SymmetricArray<?> from,
            long destStride,
            long sourceStride,
            long count,
            @Nullable RuntimeStream stream) {
        checkAlltoalls(name, to, from, destStride, sourceStride, count, stream != null);
        enter(name);
        try {
            call.begin(name, to, from, destStride, sourceStride, count, 0);
            finish(destStride == 1 && sourceStride == 1 ? Collective.ALLTOALL : Collective.ALLTOALLS, to, stream);
        } finally {
            exit();
        }
    }

    final void alltoallv(
            SymmetricArray<?> to,
            SymmetricArray<Long> received,
            SymmetricArray<?> from,
            SymmetricArray<Long> sent,
            RuntimeStream stream) {
        String name = "alltoallv";
        checkSpace(name, to, from, stream);
        stream.use(name, "recvCounts", received).checkRange(name, "recvCounts", health, 0, nPes());
        stream.use(name, "sendCounts", sent).checkRange(name, "sendCounts", health, 0, nPes());
        Operands.checkApartOnDevice(name, health, to, to.length, from, from.length);
        Operands.checkApartOnDevice(name, health, to, to.length, sent, nPes());
        Operands.checkApartOnDevice(name, health, to, to.length, received, nPes());
        Operands.checkApartOnDevice(name, health, received, nPes(), from, from.length);
        Operands.checkApartOnDevice(name, health, received, nPes(), sent, nPes());
        enter(name);
        try {
            call.begin(
                    name, to, from, 1, 1, to.length, Hash.of(Hash.of(received.identity, sent.identity), from.length));
            call.countsIn(received, sent);
            finish(Collective.ALLTOALLV, to, stream);
        } finally {
            exit();
        }
    }

    final void checkBroadcast(SymmetricArray<?> to, SymmetricArray<?> from, long count, int root) {
        check("broadcast", to, 1, from, 1, count, true);
        checkMember("broadcast", "the root", root);
    }

    @Override
    public final <T> void broadcast(Symmetric<T> dest, Symmetric<T> source, long count, int root) {
        broadcast(array(dest), array(source), count, root, true, null);
    }

    final void broadcast(
            SymmetricArray<?> to,
            SymmetricArray<?> from,
            long count,
            int root,
            boolean toRootToo,
            @Nullable RuntimeStream stream) {
        checkSpace("broadcast", to, from, stream);
        checkBroadcast(to, from, count, root);
        enter("broadcast");
        try {
            call.begin("broadcast", to, from, 1, 1, count, root);
            call.broadcastsFrom(root, toRootToo && to.identity != from.identity);
            finish(Collective.BROADCAST, to, stream);
        } finally {
            exit();
        }
    }

    final void checkFcollect(SymmetricArray<?> to, SymmetricArray<?> from, long count) {
        check("fcollect", to, members.size(), from, 1, count, false);
    }

    @Override
    public final <T> void fcollect(Symmetric<T> dest, Symmetric<T> source, long count) {
        fcollect(array(dest), array(source), count, null);
    }

    final void fcollect(SymmetricArray<?> to, SymmetricArray<?> from, long count, @Nullable RuntimeStream stream) {
        checkSpace("fcollect", to, from, stream);
        checkFcollect(to, from, count);
        enter("fcollect");
        try {
            call.begin("fcollect", to, from, 1, 1, count, 0);
            finish(Collective.FCOLLECT, to, stream);
        } finally {
            exit();
        }
    }

    /** What one member can know. The rest waits for the others' counts, so that all throw together. */
    final void checkCollect(SymmetricArray<?> to, SymmetricArray<?> from, long count) {
        check("collect", to, 0, from, 1, count, false);
    }

    @Override
    public final <T> long collect(Symmetric<T> dest, Symmetric<T> source, long count) {
        return collect(array(dest), array(source), count, null);
    }

    final long collect(SymmetricArray<?> to, SymmetricArray<?> from, long count, @Nullable RuntimeStream stream) {
        checkSpace("collect", to, from, stream);
        checkCollect(to, from, count);
        enter("collect");
        try {
            myCount.memory.segment().set(JAVA_LONG, myCount.offset, count);
            call.beginStep("collect", counts, myCount, 1, to.length);
            run(Collective.FCOLLECT, true, null);
            long largest = 0;
            for (int member = 0; member < members.size(); member++) {
                long theirs = region.segment().get(JAVA_LONG, counts.at(member));
                largest = Math.max(largest, theirs);
                blockStarts[member + 1] = blockStarts[member] + (theirs << to.shift);
            }
            long total = blockStarts[members.size()] >> to.shift;
            to.checkStrided("collect", "dest", health, 1, 1, total);
            Operands.checkApart("collect", health, to, 1, total, from, 1, largest);
            call.begin("collect", to, from, 1, 1, largest, 0);
            call.collectsAt(blockStarts);
            finish(Collective.COLLECT, to, stream);
            return total;
        } finally {
            exit();
        }
    }

    final void checkReduction(
            String name, Collective kind, Op op, SymmetricArray<?> to, SymmetricArray<?> from, long count) {
        boolean scatters = kind == Collective.REDUCE_SCATTER;
        check(name, to, 1, from, scatters ? members.size() : 1, count, !scatters);
        String problem = Accumulators.whyNot(
                requireNonNull(op, "op"), to.type, count, kind == Collective.INSCAN || kind == Collective.EXSCAN);
        if (problem != null) {
            throw new IllegalArgumentException(Errors.at(name, health) + op + " " + problem);
        }
    }

    final void reduction(
            String name,
            Collective kind,
            Op op,
            SymmetricArray<?> to,
            SymmetricArray<?> from,
            long count,
            @Nullable RuntimeStream stream) {
        checkSpace(name, to, from, stream);
        checkReduction(name, kind, op, to, from, count);
        enter(name);
        try {
            call.begin(name, to, from, 1, 1, count, op.toString().hashCode());
            call.reducesWith(op);
            finish(kind, to, stream);
        } finally {
            exit();
        }
    }

    @Override
    public final <T> void reduce(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        reduction("reduce", Collective.REDUCE, op, array(dest), array(source), count, null);
    }

    @Override
    public final <T> void reduceScatter(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        reduction("reduceScatter", Collective.REDUCE_SCATTER, op, array(dest), array(source), count, null);
    }

    @Override
    public final <T> void inscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        reduction("inscan", Collective.INSCAN, op, array(dest), array(source), count, null);
    }

    @Override
    public final <T> void exscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        reduction("exscan", Collective.EXSCAN, op, array(dest), array(source), count, null);
    }
}
