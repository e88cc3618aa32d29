package org.oshmem.runtime.team;

import static java.util.Objects.requireNonNull;
import static org.oshmem.runtime.collective.CollectiveCall.NO_ROOT;

import org.jspecify.annotations.Nullable;
import org.oshmem.NonBlockingTeam;
import org.oshmem.Op;
import org.oshmem.Request;
import org.oshmem.Span;
import org.oshmem.Symmetric;
import org.oshmem.runtime.access.ContextCore;
import org.oshmem.runtime.collective.CollectiveChecks;
import org.oshmem.runtime.collective.CollectiveQueue;
import org.oshmem.runtime.collective.SpanChecks;
import org.oshmem.runtime.collective.SteppedCall;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.Operands;
import org.oshmem.runtime.message.VariableAlltoall;
import org.oshmem.spi.Collective;

/**
 * Checks a collective's arguments now, and leaves the call to the team's {@link CollectiveQueue}: in steps if it can go so,
 * and otherwise in its blocking form.
 */
record RuntimeNonBlockingTeam(RuntimeTeam team, ContextCore defaultContext) implements NonBlockingTeam {
    private CollectiveChecks checks(String name) {
        team.core.checkOpen(name);
        return team.collectives().checks;
    }

    private Request start(String name, Runnable call) {
        return team.core.queue.submit(name, false, call);
    }

    private Request start(String name, @Nullable SteppedCall inSteps, Runnable blocking) {
        return inSteps != null ? team.core.queue.submit(inSteps) : start(name, blocking);
    }

    private <T> Request startReduction(
            String name, Collective kind, Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        checks(name).reduction(name, kind, op, dest, source, count);
        return start(
                name,
                team.collectives.inSteps(name, kind, op, dest, source, count, NO_ROOT),
                () -> team.collectives.reduction(name, kind, op, dest, source, count));
    }

    @Override
    public Request sync() {
        team.core.checkOpen("sync");
        return start("sync", team.collectives.syncInSteps("sync"), team::sync);
    }

    @Override
    public Request barrier() {
        team.core.checkOpen("barrier");
        defaultContext.quiet();
        return start("barrier", team.collectives.syncInSteps("barrier"), team::sync);
    }

    @Override
    public <T> Request broadcast(Symmetric<T> dest, Symmetric<T> source, long count, int root) {
        checks("broadcast").broadcast(dest, source, count, root);
        return start(
                "broadcast",
                team.collectives.inSteps("broadcast", Collective.BROADCAST, null, dest, source, count, root),
                () -> team.broadcast(dest, source, count, root));
    }

    @Override
    public <T> Request collect(Symmetric<T> dest, Symmetric<T> source, long count) {
        checks("collect").collect(dest, source, count);
        return team.core.queue.submit("collect", true, () -> team.collect(dest, source, count));
    }

    @Override
    public <T> Request fcollect(Symmetric<T> dest, Symmetric<T> source, long count) {
        checks("fcollect").fcollect(dest, source, count);
        return start(
                "fcollect",
                team.collectives.inSteps("fcollect", Collective.FCOLLECT, null, dest, source, count, NO_ROOT),
                () -> team.fcollect(dest, source, count));
    }

    @Override
    public <T> Request alltoall(Symmetric<T> dest, Symmetric<T> source, long count) {
        checks("alltoall").alltoalls("alltoall", dest, source, 1, 1, count);
        return start(
                "alltoall",
                team.collectives.inSteps("alltoall", Collective.ALLTOALL, null, dest, source, count, NO_ROOT),
                () -> team.alltoall(dest, source, count));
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
        checkNotConfined("alltoallv", to, from);
        long[] counts = sendCounts.clone(); // the counts that run must be those that were checked
        return team.core.queue.submit("alltoallv", true, () -> team.alltoallv(dest, recvCounts, source, counts));
    }

    @Override
    public <T> Request reduce(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        return startReduction("reduce", Collective.REDUCE, op, dest, source, count);
    }

    @Override
    public <T> Request reduceScatter(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        return startReduction("reduceScatter", Collective.REDUCE_SCATTER, op, dest, source, count);
    }

    @Override
    public <T> Request inscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        return startReduction("inscan", Collective.INSCAN, op, dest, source, count);
    }

    @Override
    public <T> Request exscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        return startReduction("exscan", Collective.EXSCAN, op, dest, source, count);
    }

    // Any spans

    @Override
    public <T> Request broadcast(Span<T> dest, Span<T> source, long count, int root) {
        return start("broadcast", Collective.BROADCAST, null, dest, source, count, root);
    }

    @Override
    public <T> Request fcollect(Span<T> dest, Span<T> source, long count) {
        return start("fcollect", Collective.FCOLLECT, null, dest, source, count, NO_ROOT);
    }

    @Override
    public <T> Request alltoall(Span<T> dest, Span<T> source, long count) {
        return start("alltoall", Collective.ALLTOALL, null, dest, source, count, NO_ROOT);
    }

    @Override
    public <T> Request reduce(Op op, Span<T> dest, Span<T> source, long count) {
        return start("reduce", Collective.REDUCE, requireNonNull(op, "op"), dest, source, count, NO_ROOT);
    }

    @Override
    public <T> Request reduceScatter(Op op, Span<T> dest, Span<T> source, long count) {
        return start(
                "reduceScatter", Collective.REDUCE_SCATTER, requireNonNull(op, "op"), dest, source, count, NO_ROOT);
    }

    @Override
    public <T> Request inscan(Op op, Span<T> dest, Span<T> source, long count) {
        return start("inscan", Collective.INSCAN, requireNonNull(op, "op"), dest, source, count, NO_ROOT);
    }

    @Override
    public <T> Request exscan(Op op, Span<T> dest, Span<T> source, long count) {
        return start("exscan", Collective.EXSCAN, requireNonNull(op, "op"), dest, source, count, NO_ROOT);
    }

    @Override
    public <T> Request gather(Span<T> dest, Span<T> source, long count, int root) {
        return start("gather", Collective.GATHER, null, dest, source, count, root);
    }

    @Override
    public <T> Request scatter(Span<T> dest, Span<T> source, long count, int root) {
        return start("scatter", Collective.SCATTER, null, dest, source, count, root);
    }

    @Override
    public <T> Request reduceTo(Op op, Span<T> dest, Span<T> source, long count, int root) {
        return start("reduceTo", Collective.REDUCE_TO, requireNonNull(op, "op"), dest, source, count, root);
    }

    private Request start(
            String name, Collective kind, @Nullable Op op, Span<?> dest, Span<?> source, long count, int root) {
        SpanChecks checks = spanChecks(name);
        AbstractSpan<?> to = checks.dest(kind, dest, source, root);
        AbstractSpan<?> from = checks.source(kind, dest, source, root);
        boolean isInPlace = checks.equalBlocks(name, kind, op, to, from, count, root);
        checkNotConfined(name, to, from);
        return start(
                name,
                team.collectives.spans.inSteps(name, kind, op, to, from, count, root, isInPlace),
                () -> team.collectives.spans.run(name, kind, op, to, from, count, root));
    }

    @Override
    public <T> Request alltoalls(Span<T> dest, Span<T> source, long destStride, long sourceStride, long count) {
        AbstractSpan<T> to = (AbstractSpan<T>) dest;
        AbstractSpan<T> from = (AbstractSpan<T>) source;
        spanChecks("alltoalls").alltoalls(to, from, destStride, sourceStride, count);
        checkNotConfined("alltoalls", to, from);
        return start("alltoalls", () -> team.alltoalls(dest, source, destStride, sourceStride, count));
    }

    @Override
    public <T> Request collect(Span<T> dest, Span<T> source, long count) {
        AbstractSpan<T> to = (AbstractSpan<T>) dest;
        AbstractSpan<T> from = (AbstractSpan<T>) source;
        spanChecks("collect").collect(to, from, count);
        checkNotConfined("collect", to, from);
        return team.core.queue.submit("collect", true, () -> team.collect(dest, source, count));
    }

    @Override
    public <T> Request gather(Span<T> dest, Span<T> source, long[] counts, int root) {
        return startWithCounts("gather", Collective.GATHER, dest, source, counts, root);
    }

    @Override
    public <T> Request scatter(Span<T> dest, Span<T> source, long[] counts, int root) {
        return startWithCounts("scatter", Collective.SCATTER, dest, source, counts, root);
    }

    private Request startWithCounts(
            String name, Collective kind, Span<?> dest, Span<?> source, long[] counts, int root) {
        SpanChecks checks = spanChecks(name);
        AbstractSpan<?> to = checks.dest(kind, dest, source, root);
        AbstractSpan<?> from = checks.source(kind, dest, source, root);
        checks.unequalBlocks(name, kind, to, from, counts, root);
        checkNotConfined(name, to, from);
        long[] checked = counts.clone(); // the counts that run must be those that were checked
        return team.core.queue.submit(name, true, () -> {
            try {
                team.collectives.spans.withCounts(name, kind, to, from, checked, root);
            } finally {
                System.arraycopy(checked, 0, counts, 0, counts.length);
            }
        });
    }

    private SpanChecks spanChecks(String name) {
        team.core.checkOpen(name);
        return team.collectives.spans.checks;
    }

    private void checkNotConfined(String name, AbstractSpan<?> dest, AbstractSpan<?> source) {
        Operands.checkNotConfined(name, "dest", team.core.health, dest);
        Operands.checkNotConfined(name, "source", team.core.health, source);
    }
}
