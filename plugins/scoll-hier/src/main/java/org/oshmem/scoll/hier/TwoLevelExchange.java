package org.oshmem.scoll.hier;

import org.oshmem.ElementType;
import org.oshmem.spi.Call;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Segments;

/**
 * All-to-alls and fcollects in which the members pack their blocks into their leader's memory, the leaders make one call, and
 * the members unpack. Every cluster gets the room of the largest, and every block of an alltoallv too.
 */
record TwoLevelExchange(Levels levels, Clusters clusters) {
    /** How many bytes of each block fit in one step of an all-to-all. */
    static long pieceBytes(Clusters clusters, long bufferBytes) {
        return bufferBytes / clusters.count / clusters.maxSize / clusters.maxSize & -Long.BYTES;
    }

    /** The same for an fcollect. */
    static long collectedBytes(Clusters clusters, long bufferBytes) {
        return bufferBytes / clusters.count / clusters.maxSize;
    }

    /** Each step reads a range of every block before it writes that, so here and below a call may be in place. */
    void fcollect(Call call) {
        long most = collectedBytes(clusters, levels.bufferBytes);
        for (long first = 0; first == 0 || first < call.bytes(); first += most) {
            long bytes = Math.min(most, call.bytes() - first);
            long mine = levels.outgoing + clusters.local[levels.me] * bytes;
            Segments.copy(levels.leadersScratch, mine, call.localSource(), first, bytes);
            amongLeaders(Collective.FCOLLECT, clusters.maxSize * bytes);
            for (int pe = 0; pe < clusters.of.length; pe++) {
                long block = levels.incoming + ((long) clusters.of[pe] * clusters.maxSize + clusters.local[pe]) * bytes;
                Segments.copy(call.localDest(), pe * call.bytes() + first, levels.leadersScratch, block, bytes);
            }
        }
    }

    /** Strided or not. */
    void alltoall(Call call) {
        long width = call.type().bytes();
        long most = pieceBytes(clusters, levels.bufferBytes) / width;
        for (long first = 0; first == 0 || first < call.count(); first += most) {
            long count = Math.min(most, call.count() - first);
            for (int pe = 0; pe < clusters.of.length; pe++) {
                long from = (pe * call.count() + first) * call.sourceStride();
                Segments.copyStrided(
                        levels.leadersScratch,
                        blockFor(pe, count * width),
                        width,
                        call.localSource(),
                        from,
                        call.sourceStride(),
                        width,
                        count);
            }
            amongLeaders(Collective.ALLTOALL, messageBytes(count * width));
            for (int pe = 0; pe < clusters.of.length; pe++) {
                long to = (pe * call.count() + first) * call.destStride();
                Segments.copyStrided(
                        call.localDest(),
                        to,
                        call.destStride(),
                        levels.leadersScratch,
                        blockFrom(pe, count * width),
                        width,
                        width,
                        count);
            }
        }
    }

    void alltoallv(Call call) {
        Call.Blocks blocks = call.blocks();
        for (int pe = 0; pe < clusters.of.length; pe++) {
            long from = blocks.sourceStart(pe);
            Segments.copy(
                    levels.leadersScratch,
                    blockFor(pe, call.bytes()),
                    call.localSource(),
                    from,
                    blocks.sourceStart(pe + 1) - from);
        }
        amongLeaders(Collective.ALLTOALL, messageBytes(call.bytes()));
        for (int pe = 0; pe < clusters.of.length; pe++) {
            long to = call.blockStart(pe);
            Segments.copy(
                    call.localDest(),
                    to,
                    levels.leadersScratch,
                    blockFrom(pe, call.bytes()),
                    call.blockStart(pe + 1) - to);
        }
    }

    private long messageBytes(long blockBytes) {
        return blockBytes * clusters.maxSize * clusters.maxSize;
    }

    private long blockFor(int pe, long bytes) {
        return levels.outgoing + clusters.of[pe] * messageBytes(bytes) + withinMessage(levels.me, pe) * bytes;
    }

    private long blockFrom(int pe, long bytes) {
        return levels.incoming + clusters.of[pe] * messageBytes(bytes) + withinMessage(pe, levels.me) * bytes;
    }

    private long withinMessage(int sender, int receiver) {
        return (long) clusters.local[sender] * clusters.maxSize + clusters.local[receiver];
    }

    /** A member that arrives has unpacked the last step's blocks, so the leader may overwrite those. */
    private void amongLeaders(Collective kind, long bytes) {
        levels.arrive();
        if (levels.leaders != null) {
            levels.leaders.run(
                    kind,
                    null,
                    ElementType.BYTE,
                    levels.scratch,
                    levels.incoming,
                    levels.scratch,
                    levels.outgoing,
                    bytes,
                    0);
        }
        levels.release();
    }
}
