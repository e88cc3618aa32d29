package org.oshmem.scoll.device;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.Call;
import org.oshmem.spi.Collective;
import org.oshmem.spml.cuda.stream.StreamWords;

/**
 * The host's side of {@code stream_direct.cuh}, which copies straight between the members' arrays. It cuts the work
 * into tiles, and chooses in how many launches the PEs synchronize and copy.
 */
final class DirectCollective implements Algorithm {
    // The values of DirectCall::Part, where they are explained.
    static final int TELL = 1;
    static final int HEAR_FIRST = 2;
    static final int HEAR_LAST = 4;
    static final int FINISH = 8;
    static final int LEADS = 16;

    // The offsets of the two arrays of flags in DirectFlags.
    static final long READY = 0;
    static final long DONE = (long) StreamKernels.MAX_PES * Long.BYTES;

    private static final int THREADS = StreamKernels.MAX_THREADS;
    private static final int WARP = 32;

    /**
     * Two accesses of 16 bytes for each thread. Both more and fewer were measured to be slower. The members' shares of a
     * call are whole tiles of this size, however finely each member then cuts its own.
     */
    private static final int TILE_BYTES = 2 * 16 * THREADS;

    /**
     * For grids that fill the GPU, except those of an all-to-all. A block keeps its place until its last warp has ended,
     * so small blocks keep more loads in flight.
     */
    private static final int FEW_THREADS = THREADS / 4;

    /**
     * From so many tiles on, FINISH gets a launch of its own. That costs less than a fence and a count in every block.
     */
    private static final int MANY_TILES = 512;

    /**
     * The block size of an alltoallv, whose blocks stay resident and claim one tile after another. Memory was measured
     * to be slower with more loads in flight than this.
     */
    private static final int VARIABLE_THREADS = 256;

    private static final long VARIABLE_TILE_BYTES = 8 * 16 * VARIABLE_THREADS;

    private final StreamKernels kernels;
    private final Collective collective;
    private final int me;
    private final int nPes;
    private final int maxBlocks;
    private final @Nullable StreamWords words;

    /** The members whose work this PE launches, in order. */
    private final int[] served;

    private final int[] otherLeaders;

    /** In a broadcast. Otherwise the members that pass the data on write the root's dest too, which saves a read. */
    private final boolean rootWritesOwn;

    /** The tiles in one member's block or share of the current call. */
    private int share;

    DirectCollective(StreamKernels kernels, Leaders leaders) {
        this.kernels = kernels;
        this.collective = kernels.collective;
        this.me = kernels.group.myPe();
        this.nPes = kernels.group.nPes();
        this.maxBlocks = kernels.gpu.maxBlocks();
        this.words = kernels.gpu.waitsInStreams() && nPes > 1 ? kernels.gpu.streamWords() : null;
        this.served = words == null ? new int[] {me} : leaders.ledBy(me);
        this.otherLeaders = leaders.besides(me);
        this.rootWritesOwn = nPes == 1 || !leaders.isOneGpu();
        kernels.setServed(served);
    }

    @Override
    public void run(Call call) {
        if (words != null) {
            runWhileStreamsWait(call, words);
            return;
        }
        int blocks = describeWork(call);
        if (nPes == 1) {
            launch(call, partsWithoutPeers(), 0, blocks);
        } else if (Math.min(blocks, maxBlocks) <= kernels.gpu.waitingBlocks()) {
            launch(call, TELL | HEAR_FIRST | FINISH, 0, blocks);
        } else if (pullsFromAll() || maxBlocks != Integer.MAX_VALUE) {
            // Copying a PE's own data needs no peer, so the first launch does that while the peers get ready.
            int own = pullsFromAll() ? share : 0;
            launch(call, TELL | HEAR_LAST, 0, own);
            launch(call, FINISH, own, blocks);
        } else if (blocks < MANY_TILES) {
            launch(call, TELL | HEAR_LAST, 0, 0);
            launchFinely(call, FINISH, blocks, 2);
        } else {
            launch(call, TELL | HEAR_LAST, 0, 0);
            launchFinely(call, 0, blocks, THREADS / FEW_THREADS);
            launch(call, FINISH, 0, 0);
        }
    }

    /** Without peers to signal, only an alltoallv needs the FINISH part: it resets the counter of claimed tiles. */
    private int partsWithoutPeers() {
        return collective == Collective.ALLTOALLV ? FINISH : 0;
    }

    private boolean pullsFromAll() {
        return collective == Collective.ALLTOALL || collective == Collective.ALLTOALLS;
    }

    /** Sets the fields that say what to copy, and returns the number of thread blocks for one member's work. */
    private int describeWork(Call call) {
        kernels.describe(call);
        if (collective == Collective.BARRIER) {
            return 0;
        }
        for (int pe = 0; pe < nPes; pe++) {
            kernels.set(StreamKernels.DEST + pe, kernels.dest(call, pe));
            kernels.set(StreamKernels.SOURCE + pe, kernels.source(call, pe));
        }
        if (collective == Collective.ALLTOALLV) {
            describeCounts(call);
            return (int)
                    Math.min(1 + call.bytes() / VARIABLE_TILE_BYTES, Math.min(maxBlocks, kernels.gpu.waitingBlocks()));
        }
        int tiles = Math.toIntExact(Math.max(1, Math.ceilDiv(call.bytes(), TILE_BYTES)));
        share = Math.ceilDiv(tiles, sharers());
        if (collective == Collective.BROADCAST) {
            kernels.set(StreamKernels.EXTRA, rootWritesOwn ? 1 : 0);
            return rootWritesOwn && serves(call.root()) ? tiles : share;
        }
        if (collective == Collective.REDUCE_TO) {
            kernels.set(StreamKernels.EXTRA, call.root());
        } else if (collective == Collective.COLLECT
                || collective == Collective.GATHER
                || collective == Collective.SCATTER) {
            for (int pe = 0; pe <= nPes; pe++) {
                kernels.set(StreamKernels.EXTRA + pe, call.blockStart(pe));
            }
        }
        return pullsFromAll() ? Math.multiplyExact(share, nPes) : share;
    }

    /** Among how many members the tiles of one block of data are divided. */
    private int sharers() {
        if (collective == Collective.BROADCAST) {
            return rootWritesOwn ? Math.max(1, nPes - 1) : nPes;
        }
        return kernels.reduces && collective != Collective.REDUCE_SCATTER ? nPes : 1;
    }

    private boolean serves(int member) {
        return Arrays.binarySearch(served, member) >= 0;
    }

    private void describeCounts(Call call) {
        Call.Counts counts = call.counts();
        kernels.set(StreamKernels.DEST_STRIDE, call.count());
        kernels.set(StreamKernels.SOURCE_STRIDE, counts.sourceLength());
        for (int pe = 0; pe < nPes; pe++) {
            kernels.set(StreamKernels.EXTRA + pe, kernels.spml.mappedAddress(counts.send(), pe) + counts.sendOffset());
            kernels.set(
                    StreamKernels.EXTRA + StreamKernels.MAX_PES + pe,
                    kernels.spml.mappedAddress(counts.receive(), pe) + counts.receiveOffset());
        }
    }

    private void launch(Call call, int parts, int firstBlock, int endBlock) {
        int threads = collective == Collective.ALLTOALLV ? VARIABLE_THREADS : THREADS;
        launch(call, parts, firstBlock, endBlock, 1, firstBlock == endBlock ? WARP : threads);
    }

    /** Cuts each tile into so many pieces, each for a small block. */
    private void launchFinely(Call call, int parts, int blocks, int pieces) {
        launch(call, parts, 0, Math.multiplyExact(blocks, pieces), pieces, FEW_THREADS);
    }

    private void launch(Call call, int parts, int firstBlock, int endBlock, int pieces, int threads) {
        kernels.set(StreamKernels.PARTS, parts);
        kernels.set(StreamKernels.FIRST_BLOCK, firstBlock);
        kernels.set(StreamKernels.END_BLOCK, endBlock);
        kernels.set(StreamKernels.TILES, (long) share * pieces);
        kernels.set(StreamKernels.TILE_BYTES, TILE_BYTES / pieces);
        // The block that waits for HEAR_LAST is an extra one, so that no tile waits with it.
        int blocks = Math.multiplyExact(endBlock - firstBlock, served.length) + ((parts & HEAR_LAST) != 0 ? 1 : 0);
        kernels.launchDirect(call, Math.clamp(blocks, 1, maxBlocks), threads);
    }

    /**
     * A GPU takes over 100 microseconds to switch from one process's kernel to another's, so its leader runs one kernel
     * that does the work of all its members. Every member's stream writes a READY word to each leader, and waits for a
     * DONE word from each. A word's owner clears it before it lets the writer go on to its next write.
     */
    private void runWhileStreamsWait(Call call, StreamWords stream) {
        boolean isCapturing = call.stream().isCapturing();
        for (int leader : otherLeaders) {
            stream.write(flag(leader, READY, me), StreamKernels.shortSignature(call));
        }
        if (served.length > 0) {
            lead(call, stream, isCapturing);
        }
        for (int leader : otherLeaders) {
            stream.awaitAtLeast(flag(me, DONE, leader), 1, kernels.group.worldPe(leader), isCapturing);
            stream.write(flag(me, DONE, leader), 0);
        }
        stream.enqueue(call.stream());
    }

    private void lead(Call call, StreamWords stream, boolean isCapturing) {
        for (int pe = 0; pe < nPes; pe++) {
            if (pe != me) {
                stream.awaitAtLeast(flag(me, READY, pe), 1, kernels.group.worldPe(pe), isCapturing);
            }
        }
        stream.enqueue(call.stream());
        launch(call, LEADS | HEAR_FIRST | partsWithoutPeers(), 0, describeWork(call));
        for (int pe = 0; pe < nPes; pe++) {
            if (pe != me) {
                stream.write(flag(me, READY, pe), 0);
                stream.write(flag(pe, DONE, me), 1);
            }
        }
    }

    private long flag(int owner, long flags, int from) {
        return kernels.scratch[owner] + flags + (long) from * Long.BYTES;
    }
}
