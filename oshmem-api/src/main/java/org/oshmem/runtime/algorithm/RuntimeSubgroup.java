package org.oshmem.runtime.algorithm;

import java.util.function.BiConsumer;
import java.util.function.IntUnaryOperator;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.MemorySpace;
import org.oshmem.Op;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.runtime.reduce.Accumulators;
import org.oshmem.runtime.reduce.UserOp;
import org.oshmem.runtime.util.Hash;
import org.oshmem.runtime.util.Kinds;
import org.oshmem.spi.Call;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Group;
import org.oshmem.spi.Region;
import org.oshmem.spi.Subgroup;

/** Checks and stamps the calls that algorithms make on a subgroup. */
final class RuntimeSubgroup implements Subgroup {
    private final Group group;
    private final IntUnaryOperator teamPeOf;
    private final LongSupplier teamStamp;
    private final BiConsumer<Collective, Call> runner;
    private final SubgroupCall call;

    /** A hash of the subgroup and of its number of calls. */
    private long sequence;

    /** {@code id} is the same on all members, and unlike that of the team's other subgroups. */
    RuntimeSubgroup(TableTools tools, IntUnaryOperator teamPeOf, long id, BiConsumer<Collective, Call> runner) {
        this.group = tools.group();
        this.teamPeOf = teamPeOf;
        this.teamStamp = tools.team().stamp();
        this.runner = runner;
        this.call = new SubgroupCall(new Accumulators(group.nPes(), tools.team().arithmetic()));
        this.sequence = id;
    }

    @Override
    public Group group() {
        return group;
    }

    @Override
    public int teamPe(int pe) {
        return teamPeOf.applyAsInt(pe);
    }

    @Override
    public void barrier() {
        call.beginBarrier(nextSeed());
        runner.accept(Collective.BARRIER, call);
    }

    @Override
    @OutOfLine
    public void run(
            Collective kind,
            @Nullable Op op,
            ElementType<?> type,
            Region dest,
            long destOffset,
            Region source,
            long sourceOffset,
            long count,
            int root) {
        String problem = whyNot(kind, op, type, count, root);
        if (problem == null) {
            problem = whyNot(kind, dest, destOffset, source, sourceOffset, count * type.bytes());
        }
        if (problem != null) {
            throw new IllegalArgumentException("a subgroup's " + kind + " " + problem);
        }
        call.dest.set(dest, destOffset);
        call.source.set(source, sourceOffset);
        call.begin(nextSeed(), kind, op, type, count, Kinds.isRooted(kind) ? root : 0);
        runner.accept(kind, call);
    }

    /** It follows from the program's call too, so members that differ in that never seem to arrive here either. */
    private long nextSeed() {
        sequence = Hash.of(sequence, 1);
        return sequence ^ teamStamp.getAsLong();
    }

    private @Nullable String whyNot(Collective kind, @Nullable Op op, ElementType<?> type, long count, int root) {
        if (kind == Collective.BARRIER || Kinds.isIrregular(kind)) {
            return "is not one of the kinds that Subgroup.run takes";
        } else if (Kinds.isRooted(kind) && (root < 0 || root >= group.nPes())) {
            return "has the root " + root + ", but " + group.nPes() + " members";
        } else if (Kinds.reduces(kind) != (op != null) || op instanceof UserOp) {
            return Kinds.reduces(kind) ? "needs one of the library's operations" : "takes no operation";
        }
        String unsuited = op == null ? null : Accumulators.whyNot(op, type, count, Kinds.isScan(kind));
        return unsuited == null ? null : "is refused: " + op + " " + unsuited;
    }

    private @Nullable String whyNot(Collective kind, Region dest, long to, Region source, long from, long bytes) {
        long destEnd = to + bytes * Kinds.destBlocks(kind, group.nPes());
        long sourceEnd = from + bytes * Kinds.sourceBlocks(kind, group.nPes());
        boolean mayBeInPlace = kind == Collective.BROADCAST || kind == Collective.REDUCE || Kinds.isScan(kind);
        if (dest.space() != MemorySpace.HOST || source.space() != MemorySpace.HOST) {
            return "takes host memory only";
        } else if ((bytes | to | from) < 0 || destEnd > dest.size() || sourceEnd > source.size()) {
            return "has arrays that do not lie within their regions";
        } else if (dest == source && to < sourceEnd && from < destEnd && !(mayBeInPlace && to == from)) {
            return "has a destination that overlaps its source";
        }
        return null;
    }
}
