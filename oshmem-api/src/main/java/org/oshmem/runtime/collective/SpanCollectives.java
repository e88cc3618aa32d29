package org.oshmem.runtime.collective;

import static org.oshmem.runtime.collective.CollectiveCall.NO_ROOT;

import org.jspecify.annotations.Nullable;
import org.oshmem.Op;
import org.oshmem.Span;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.runtime.algorithm.AlgorithmTable;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.Operands;
import org.oshmem.runtime.reduce.UserOp;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.util.Kinds;
import org.oshmem.spi.Collective;

/**
 * A team's collectives on any spans. They never rely on a span being symmetric, so the members may pass different
 * kinds. An algorithm that takes such spans gets them as they are, and any other is run through a {@link Stager}.
 */
public final class SpanCollectives {
    // What a member finds wrong once it knows the others' counts. The greatest is reported.
    private static final int FINE = 0;
    private static final int OVERLAPS = 1;
    private static final int TOO_SHORT = 2;

    public final SpanChecks checks;

    private final TeamCore team;
    private final CollectiveCall call;
    private final TeamWords words;
    private final DevicePath device;
    private final HostStaging hostStaging;
    private final int size;
    private final int me;

    // Made on first use.
    private @Nullable Stager hostStager;
    private @Nullable Stager deviceStager;
    private @Nullable UserReductions userReductions;
    private long @Nullable [] blockStarts;

    SpanCollectives(TeamCore team, TeamWords words, DevicePath device) {
        this.team = team;
        this.call = team.call;
        this.words = words;
        this.device = device;
        this.hostStaging = new HostStaging(team);
        this.size = team.nPes();
        this.me = team.myPe();
        this.checks = new SpanChecks(team.health, size, me);
    }

    /**
     * Checks and runs a call whose blocks are equal.
     *
     * @param op null unless it is a reduction
     * @param root {@link CollectiveCall#NO_ROOT} unless it has one
     */
    @OutOfLine
    public void run(String name, Collective kind, @Nullable Op op, Span<?> dest, Span<?> source, long count, int root) {
        AbstractSpan<?> to = checks.dest(kind, dest, source, root);
        AbstractSpan<?> from = checks.source(kind, dest, source, root);
        team.checkOpen(name);
        boolean isInPlace = checks.equalBlocks(name, kind, op, to, from, count, root);
        team.enter(name);
        try {
            call.describe(name, to.type, count, op, root, to.isOnHost);
            if (op instanceof UserOp own) {
                userReductions().run(kind, own, to, from, count);
            } else {
                move(kind, op, to, from, count, null, isInPlace);
            }
            finish(kind, to);
        } finally {
            leave();
        }
    }

    /** {@link #run} for checked spans, as a call that goes in steps; or null if it cannot. */
    public @Nullable SteppedCall inSteps(
            String name,
            Collective kind,
            @Nullable Op op,
            AbstractSpan<?> to,
            AbstractSpan<?> from,
            long count,
            int root,
            boolean isInPlace) {
        long bytes = count << to.shift;
        AlgorithmTable.Entry entry =
                to.isOnHost && !(op instanceof UserOp) ? team.entryInSteps(kind, to.type, op, bytes) : null;
        if (entry == null || !entry.takesAnySpans()) {
            return null;
        }
        return new SteppedCall(team, name, kind, entry, new SteppedCall.Spans(to, from, bytes), () -> {
            call.describe(name, to.type, count, op, root, true);
            call.beginPiece(to, from, count, op, false, isInPlace);
        });
    }

    /** The team's staging memory on the host, inside an alltoallv of that type. The first call makes it. */
    public SymmetricRegion stagingForAlltoallv(AbstractSpan<?> dest) {
        call.describe("alltoallv", dest.type, DescribedCall.UNEQUAL, null, NO_ROOT, true);
        return hostStaging.region();
    }

    public void alltoalls(Span<?> dest, Span<?> source, long destStride, long sourceStride, long count) {
        String name = "alltoalls";
        if (destStride == 1 && sourceStride == 1) {
            run(name, Collective.ALLTOALL, null, dest, source, count, NO_ROOT);
            return;
        }
        AbstractSpan<?> to = (AbstractSpan<?>) dest;
        AbstractSpan<?> from = (AbstractSpan<?>) source;
        team.checkOpen(name);
        checks.alltoalls(to, from, destStride, sourceStride, count);
        team.enter(name);
        try {
            call.describe(name, to.type, count, null, NO_ROOT, to.isOnHost);
            stager(to).alltoalls(to, from, destStride, sourceStride, count);
            finish(Collective.ALLTOALLS, to);
        } finally {
            leave();
        }
    }

    /** Returns the number of elements collected. */
    public long collect(Span<?> dest, Span<?> source, long count) {
        AbstractSpan<?> to = (AbstractSpan<?>) dest;
        AbstractSpan<?> from = (AbstractSpan<?>) source;
        team.checkOpen("collect");
        checks.collect(to, from, count);
        team.enter("collect");
        try {
            call.describe("collect", to.type, DescribedCall.UNEQUAL, null, NO_ROOT, to.isOnHost);
            words.allGather(count);
            return moveUnequal("collect", Collective.COLLECT, to, from);
        } finally {
            leave();
        }
    }

    /** A gather or a scatter whose senders give the counts. Returns their sum. */
    public long withCounts(String name, Collective kind, Span<?> dest, Span<?> source, long[] counts, int root) {
        AbstractSpan<?> to = checks.dest(kind, dest, source, root);
        AbstractSpan<?> from = checks.source(kind, dest, source, root);
        team.checkOpen(name);
        checks.unequalBlocks(name, kind, to, from, counts, root);
        team.enter(name);
        try {
            call.describe(name, to.type, DescribedCall.UNEQUAL, null, root, to.isOnHost);
            if (kind == Collective.GATHER) {
                words.allGather(counts[me]);
            } else {
                words.broadcastOneForEach(counts);
            }
            for (int member = 0; member < size; member++) {
                counts[member] = words.get(member);
            }
            return moveUnequal(name, kind, to, from);
        } finally {
            leave();
        }
    }

    /** {@link #words} hold each member's count. If any member's spans do not suit them, all members throw. */
    private long moveUnequal(String name, Collective kind, AbstractSpan<?> dest, AbstractSpan<?> source) {
        long[] starts = blockStarts != null ? blockStarts : new long[size + 1];
        blockStarts = starts;
        long largest = 0;
        for (int member = 0; member < size; member++) {
            largest = Math.max(largest, words.get(member));
            starts[member + 1] = starts[member] + (words.get(member) << dest.shift);
        }
        long total = starts[size] >> dest.shift;
        boolean scatters = kind == Collective.SCATTER;
        boolean hasWhole = kind == Collective.COLLECT || call.root() == me;
        long destCount = scatters ? words.get(me) : hasWhole ? total : 0;
        long sourceCount = !scatters ? words.get(me) : hasWhole ? total : 0;
        boolean isInPlace = Operands.overlap(dest, destCount, source, sourceCount);
        boolean isOwnBlock = source.address - dest.address == (scatters ? -starts[me] : starts[me]);
        int mine = destCount > dest.length ? TOO_SHORT : isInPlace && !isOwnBlock ? OVERLAPS : FINE;

        long worst = words.combine(Collective.REDUCE, Op.MAX, false, mine);
        if (worst != FINE) {
            String problem = mine == TOO_SHORT
                    ? "dest needs a length of " + destCount + ", but has " + dest.length
                    : SpanChecks.overlapProblem(scatters ? 0 : 1, scatters ? 1 : 0);
            String message =
                    Errors.at(name, team.health) + "on " + team.control.firstProblem(mine == worst ? problem : null);
            throw worst == TOO_SHORT ? new IndexOutOfBoundsException(message) : new IllegalArgumentException(message);
        }
        move(kind, null, dest, source, largest, starts, isInPlace);
        finish(kind, dest);
        return total;
    }

    /**
     * Runs the team's algorithm on checked spans, inside a call that has been described.
     *
     * @param starts where the blocks start, or null if each has {@code count} elements
     */
    @OutOfLine
    void move(
            Collective kind,
            @Nullable Op op,
            AbstractSpan<?> dest,
            AbstractSpan<?> source,
            long count,
            long @Nullable [] starts,
            boolean isInPlace) {
        if (dest.isOnHost && team.takesAnySpans(kind, dest.type, op, count << dest.shift)) {
            call.beginPiece(dest, source, count, op, false, isInPlace);
            call.collectsAt(starts);
            team.runOnHost(kind);
        } else {
            stager(dest).run(kind, op, dest, source, count, starts, isInPlace);
        }
    }

    private void finish(Collective kind, AbstractSpan<?> dest) {
        team.progress.finished(call.number(), !Kinds.isRooted(kind) && (dest.isOnHost || device.completes()));
    }

    private void leave() {
        call.forgetSpans();
        team.exit();
    }

    private Stager stager(AbstractSpan<?> span) {
        if (span.isOnHost) {
            hostStager = hostStager != null ? hostStager : new Stager(team, hostStaging);
            return hostStager;
        }
        deviceStager = deviceStager != null ? deviceStager : new Stager(team, device.staging());
        return deviceStager;
    }

    UserReductions userReductions() {
        userReductions = userReductions != null ? userReductions : new UserReductions(team, this);
        return userReductions;
    }
}
