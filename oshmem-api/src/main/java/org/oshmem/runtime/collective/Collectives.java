package org.oshmem.runtime.collective;

import static java.util.Objects.requireNonNull;
import static org.oshmem.runtime.collective.CollectiveCall.NO_ROOT;

import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.Symmetric;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.runtime.algorithm.AlgorithmTable;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.Operands;
import org.oshmem.runtime.memory.SymmetricArray;
import org.oshmem.runtime.reduce.UserOp;
import org.oshmem.runtime.util.Hash;
import org.oshmem.spi.Collective;

/** A team's collectives on symmetric arrays: each checks its arguments, begins a call and runs its algorithm. */
public final class Collectives {
    public final CollectiveChecks checks;
    public final SpanCollectives spans;
    public final Scalars scalars;

    private final TeamCore team;
    private final CollectiveCall call;
    private final Health health;
    private final DevicePath device;
    private final int size;
    private final boolean isWorld;

    private final TeamWords words;
    private final long[] blockStarts;

    /** It uses {@link #bytes} of the team's region, from {@code offset} on. */
    public Collectives(TeamCore team, long offset, DevicePath device) {
        this(team, new TeamWords(team, offset), device);
    }

    private Collectives(TeamCore team, TeamWords words, DevicePath device) {
        this.team = team;
        this.call = team.call;
        this.health = team.health;
        this.device = device;
        this.size = team.nPes();
        this.checks = new CollectiveChecks(health, size);
        this.isWorld = team.members.isWorld();
        this.words = words;
        this.spans = new SpanCollectives(team, words, device);
        this.scalars = new Scalars(team, words, spans);
        this.blockStarts = new long[size + 1];
    }

    public static long bytes(int size) {
        return TeamWords.bytes(size);
    }

    /** The same team's collectives, with another way of running those that are not on the host. */
    public Collectives through(DevicePath other) {
        return new Collectives(team, words, other);
    }

    /** Every form of barrier and sync makes this same call, so that members may mix them. */
    @OutOfLine
    public void sync(String name) {
        team.checkOpen(name);
        team.enter(name);
        try {
            beginBarrier();
            team.runOnHost(Collective.BARRIER);
            team.progress.passedBarrier();
        } finally {
            team.exit();
        }
    }

    private void beginBarrier() {
        call.beginBarrier(isWorld ? "barrierAll" : "barrier"); // constants, so that the JIT knows their hashes
    }

    /** {@link #sync} as a call that goes in steps, or null if its algorithm cannot. */
    public @Nullable SteppedCall syncInSteps(String name) {
        AlgorithmTable.Entry entry = team.entryInSteps(Collective.BARRIER, ElementType.BYTE, null, 0);
        return entry == null ? null : new SteppedCall(team, name, Collective.BARRIER, entry, null, this::beginBarrier);
    }

    /** {@link #run} for checked, contiguous arrays, as a call that goes in steps; or null if it cannot. */
    public @Nullable SteppedCall inSteps(
            String name,
            Collective kind,
            @Nullable Op op,
            Symmetric<?> dest,
            Symmetric<?> source,
            long count,
            int root) {
        SymmetricArray<?> to = (SymmetricArray<?>) dest;
        SymmetricArray<?> from = (SymmetricArray<?>) source;
        long bytes = count << to.shift;
        AlgorithmTable.Entry entry =
                to.isOnHost && !(op instanceof UserOp) ? team.entryInSteps(kind, to.type, op, bytes) : null;
        return entry == null
                ? null
                : new SteppedCall(
                        team,
                        name,
                        kind,
                        entry,
                        new SteppedCall.Spans(to, from, bytes),
                        () -> begin(name, to, from, 1, 1, count, op, root, kind == Collective.BROADCAST));
    }

    /**
     * Checks and runs a call. All kinds share this method, so that the JIT compiles it once.
     *
     * @param op null unless it is a reduction
     * @param root {@link CollectiveCall#NO_ROOT} unless it is a broadcast
     */
    @OutOfLine
    private void run(
            String name,
            Collective kind,
            Symmetric<?> dest,
            Symmetric<?> source,
            long destStride,
            long sourceStride,
            long count,
            @Nullable Op op,
            int root,
            boolean toRootToo) {
        SymmetricArray<?> to = (SymmetricArray<?>) dest;
        SymmetricArray<?> from = (SymmetricArray<?>) source;
        team.checkOpen(name);
        checks.check(name, kind, op, to, from, destStride, sourceStride, count, root);
        team.enter(name);
        try {
            begin(name, to, from, destStride, sourceStride, count, op, root, toRootToo);
            runBegun(kind, to);
        } finally {
            team.exit();
        }
    }

    private void begin(
            String name,
            SymmetricArray<?> to,
            SymmetricArray<?> from,
            long destStride,
            long sourceStride,
            long count,
            @Nullable Op op,
            int root,
            boolean toRootToo) {
        call.begin(
                name,
                to,
                from,
                destStride,
                sourceStride,
                count,
                op != null ? op.toString().hashCode() : Math.max(root, 0));
        if (op != null) {
            call.reducesWith(op);
        }
        call.broadcastsFrom(root, toRootToo && to.identity != from.identity);
    }

    private void runBegun(Collective collective, AbstractSpan<?> dest) {
        boolean isComplete = true;
        if (dest.isOnHost) {
            team.runOnHost(collective);
        } else {
            isComplete = device.run(collective);
        }
        team.progress.finished(call.number(), isComplete && collective != Collective.BROADCAST);
    }

    public void alltoalls(
            String name, Symmetric<?> dest, Symmetric<?> source, long destStride, long sourceStride, long count) {
        Collective kind = destStride == 1 && sourceStride == 1 ? Collective.ALLTOALL : Collective.ALLTOALLS;
        run(name, kind, dest, source, destStride, sourceStride, count, null, NO_ROOT, false);
    }

    /** The all-to-all whose counts lie in symmetric arrays. Its arguments have been checked. */
    public void alltoallv(
            SymmetricArray<?> to, SymmetricArray<Long> received, SymmetricArray<?> from, SymmetricArray<Long> sent) {
        team.checkOpen("alltoallv");
        team.enter("alltoallv");
        try {
            call.begin(
                    "alltoallv",
                    to,
                    from,
                    1,
                    1,
                    to.length,
                    Hash.of(Hash.of(received.identity, sent.identity), from.length));
            call.countsIn(received, sent);
            runBegun(Collective.ALLTOALLV, to);
        } finally {
            team.exit();
        }
    }

    /** {@code toRootToo} is false for an active set's broadcast, which leaves the root's {@code dest} alone. */
    public void broadcast(Symmetric<?> dest, Symmetric<?> source, long count, int root, boolean toRootToo) {
        run("broadcast", Collective.BROADCAST, dest, source, 1, 1, count, null, root, toRootToo);
    }

    public void fcollect(Symmetric<?> dest, Symmetric<?> source, long count) {
        run("fcollect", Collective.FCOLLECT, dest, source, 1, 1, count, null, NO_ROOT, false);
    }

    /** Returns the number of elements collected. */
    public long collect(Symmetric<?> dest, Symmetric<?> source, long count) {
        team.checkOpen("collect");
        checks.collect(dest, source, count);
        SymmetricArray<?> to = (SymmetricArray<?>) dest;
        SymmetricArray<?> from = (SymmetricArray<?>) source;
        team.enter("collect");
        try {
            call.describe("collect", to.type, DescribedCall.UNEQUAL, null, NO_ROOT, to.isOnHost);
            call.mustAgreeOn(to.length);
            words.allGather(count);
            long largest = 0;
            for (int member = 0; member < size; member++) {
                long theirs = words.get(member);
                largest = Math.max(largest, theirs);
                blockStarts[member + 1] = blockStarts[member] + (theirs << to.shift);
            }
            long total = blockStarts[size] >> to.shift;
            to.checkStrided("collect", "dest", health, 1, 1, total);
            Operands.checkApart("collect", health, to, 1, total, from, 1, largest);
            call.begin("collect", to, from, 1, 1, largest, 0);
            call.collectsAt(blockStarts);
            runBegun(Collective.COLLECT, to);
            return total;
        } finally {
            team.exit();
        }
    }

    /** A reduction, a reduce-scatter or a scan. */
    public void reduction(String name, Collective kind, Op op, Symmetric<?> dest, Symmetric<?> source, long count) {
        if (op instanceof UserOp) {
            spans.run(name, kind, op, dest, source, count, NO_ROOT);
        } else {
            run(name, kind, dest, source, 1, 1, count, requireNonNull(op, "op"), NO_ROOT, false);
        }
    }
}
