package org.oshmem.scoll.hier;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Subgroup;

/** A member's two subgroups, the buffers that the algorithms in two levels share, and the simplest of those algorithms. */
final class Levels {
    final Clusters clusters;
    final int me;

    /** Null if every member is alone in its cluster. */
    final @Nullable Subgroup cluster;

    /** Null unless this member is one. */
    final @Nullable Subgroup leaders;

    final Region scratch;
    final long bufferBytes;

    // Two buffers that only their own member touches, and two of the leader's that its whole cluster does.
    final long first;
    final long second;
    final long outgoing;
    final long incoming;
    final MemorySegment leadersScratch;

    private final long words;

    Levels(AlgorithmContext context, Clusters clusters, long bufferBytes) {
        this.clusters = clusters;
        this.me = context.group().myPe();
        this.cluster = clusters.maxSize == 1 ? null : context.subgroup(pe -> clusters.of[pe]);
        this.leaders = context.subgroup(pe -> clusters.local[pe] == 0 ? 0 : -1);
        this.scratch = context.scratch();
        this.bufferBytes = bufferBytes;
        this.words = context.scratchOffset();
        this.first = words + Segments.FLAG_SPACING;
        this.second = first + bufferBytes;
        this.outgoing = second + bufferBytes;
        this.incoming = outgoing + bufferBytes;
        this.leadersScratch = leaders != null
                ? scratch.segment()
                : requireNonNull(
                        context.spml().mapped(scratch, requireNonNull(cluster).teamPe(0)));
    }

    static long scratchBytes(long bufferBytes) {
        return Segments.FLAG_SPACING + 4 * bufferBytes;
    }

    /** On the leader, returns once its cluster has called it, and makes what those members wrote visible. */
    void arrive() {
        if (cluster != null) {
            cluster.reduceTo(Op.SUM, ElementType.LONG, scratch, words + Long.BYTES, scratch, words, 1, 0);
        }
    }

    /** Returns once the leader has called it, and makes what that wrote visible. */
    void release() {
        if (cluster != null) {
            cluster.broadcast(scratch, words, scratch, words, Long.BYTES, 0);
        }
    }

    void barrier(Call call) {
        arrive();
        if (leaders != null) {
            leaders.barrier();
        }
        release();
    }

    void broadcast(Call call) {
        if (me == call.root()) {
            Segments.copy(leadersScratch, outgoing, call.localSource(), 0, call.bytes());
        }
        arrive();
        if (leaders != null) {
            leaders.broadcast(scratch, incoming, scratch, outgoing, call.bytes(), clusters.of[call.root()]);
        }
        release();
        if (me != call.root() || call.rootCopies()) {
            Segments.copy(call.localDest(), 0, leadersScratch, incoming, call.bytes());
        }
    }
}
