package org.oshmem.scoll.hier;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.spi.Accumulator;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Region;
import org.oshmem.spi.Subgroup;

/**
 * Each cluster reduces to its leader, the leaders reduce, and each broadcasts the result. With <em>rails</em>, each cluster
 * scatters its sum instead, and the r-th members of all clusters reduce share r, so that all use the network.
 */
final class TwoLevelReduce implements Algorithm {
    private final AlgorithmContext context;
    private final Levels levels;
    private final Subgroup cluster;
    private final boolean isToRoot;
    private final long shareBytes;

    // Made on first use.
    private @Nullable Subgroup rail;
    private @Nullable Region share;

    /** {@code shareBytes} is the most that a rail reduces at a time, or 0 to do without rails. */
    TwoLevelReduce(AlgorithmContext context, Levels levels, boolean isToRoot, long shareBytes) {
        this.context = context;
        this.levels = levels;
        this.cluster = requireNonNull(levels.cluster);
        this.isToRoot = isToRoot;
        this.shareBytes = shareBytes;
    }

    @Override
    public void run(Call call) {
        Op op = call.op();
        if (call.count() == 0) {
            levels.barrier(call); // finds members whose calls differ
        } else if (op == op.plain() && op != Op.AVG && call.isSymmetric() && !isToRoot) {
            reduce(
                    call,
                    op,
                    call.type(),
                    call.dest(),
                    call.destOffset(),
                    call.source(),
                    call.sourceOffset(),
                    call.count());
        } else {
            reducePartialResults(call);
        }
    }

    /** So the result is rounded or divided only once, and the call's own arrays may be any spans. */
    private void reducePartialResults(Call call) {
        Accumulator sum = call.accumulator();
        long width = call.type().bytes();
        long most = levels.bufferBytes / sum.partialBytes();
        for (long first = 0; first < call.count(); first += most) {
            long count = Math.min(most, call.count() - first);
            for (long at = 0; at < count; at += Accumulator.BLOCK) {
                sum.start(call.localSource(), (first + at) * width, (int) Math.min(Accumulator.BLOCK, count - at));
                sum.storePartial(levels.scratch.segment(), levels.second + at * sum.partialBytes());
            }
            long values = count * sum.partialBytes() / sum.partialType().bytes();
            reduce(
                    call,
                    sum.partialOp(),
                    sum.partialType(),
                    levels.scratch,
                    levels.second,
                    levels.scratch,
                    levels.second,
                    values);
            for (long at = 0; at < count && (!isToRoot || levels.me == call.root()); at += Accumulator.BLOCK) {
                sum.startPartial(levels.scratch.segment(), levels.second + at * sum.partialBytes(), (int)
                        Math.min(Accumulator.BLOCK, count - at));
                sum.store(call.localDest(), (first + at) * width);
            }
        }
    }

    private void reduce(
            Call call, Op op, ElementType<?> type, Region dest, long to, Region source, long from, long count) {
        long width = type.bytes();
        long done = shareBytes == 0 ? 0 : reduceOnRails(op, type, dest, to, source, from, count);
        for (long piece; done < count; done += piece) {
            piece = Math.min(levels.bufferBytes / width, count - done);
            long result = to + done * width;
            cluster.reduceTo(op, type, levels.scratch, levels.first, source, from + done * width, piece, 0);
            if (levels.leaders != null) {
                levels.leaders.reduce(op, type, dest, result, levels.scratch, levels.first, piece);
            }
            if (!isToRoot || levels.clusters.of[levels.me] == levels.clusters.of[call.root()]) {
                cluster.broadcast(dest, result, dest, result, piece * width, 0);
            }
        }
    }

    /** Returns how many elements it has done: all but too few to give each rail a pair. */
    private long reduceOnRails(Op op, ElementType<?> type, Region dest, long to, Region source, long from, long count) {
        if (rail == null || share == null) {
            rail = requireNonNull(context.subgroup(pe -> levels.clusters.local[pe]));
            share = context.createScratch(shareBytes);
        }
        int rails = levels.clusters.maxSize;
        long width = type.bytes();
        long done = 0;
        for (long each; (each = Math.min(shareBytes / width, (count - done) / rails) & -2) > 0; done += each * rails) {
            cluster.run(Collective.REDUCE_SCATTER, op, type, share, 0, source, from + done * width, each, 0);
            rail.reduce(op, type, share, 0, share, 0, each);
            cluster.run(Collective.FCOLLECT, null, type, dest, to + done * width, share, 0, each, 0);
        }
        return done;
    }
}
