package org.oshmem.spml.cuda;

import java.util.ArrayList;
import java.util.List;
import org.oshmem.ShmemException;
import org.oshmem.spi.Gpu;
import org.oshmem.spml.cuda.driver.BuiltIns;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.driver.GpuShare;
import org.oshmem.spml.cuda.memory.DevicePool;
import org.oshmem.spml.cuda.stream.CudaStream;
import org.oshmem.spml.cuda.stream.KernelLauncher;

/**
 * Launches a kernel of {@code exchange.cu} for a group of messages. It divides the warps among the lanes in proportion
 * to their bytes, and passes the kernel a table of the lanes and their messages.
 */
final class ExchangeLaunch {
    // The values of Lane::Kind.
    static final int SEND = 0;
    static final int RECEIVE = 1;
    static final int COPY = 2;

    // The values of Exchange::counts_messages, beside 0. With either, the kernel updates the counters on which streams
    // wait. With the second, it also ends without waiting for receivers to read its large messages.
    static final int COUNTS = 1;
    static final int COUNTS_AND_RETURNS_EARLY = 2;

    static final int HEADER_FIELDS = 6;
    static final int LANE_WORDS = 4;

    private static final int FEW_WORDS = 56;
    private static final int MANY_WORDS = 496;
    private static final int WARP = 32;

    /**
     * Up to this size, a group is copied with streaming loads and stores, which leave the flags in the cache. That
     * saves a fixed time, but slows the copies of a larger group by more than it saves.
     */
    private static final long MAX_STREAMING_BYTES = 128 << 20;
    /** Memory was measured to be slower with more loads in flight than these warps make. */
    private static final int MAX_WARPS_IN_BLOCK = 8;

    /** The blocks that fit in a multiprocessor at once, as the kernels' {@code __launch_bounds__} guarantee. */
    private static final int BLOCKS_IN_MULTIPROCESSOR = 2;

    /** {@code mine} and {@code theirs} are the addresses of the two ends' pipes. */
    record Lane(long mine, long theirs, int kind, int worldPe, MessageList messages) {}

    private final BuiltIns builtIns;
    private final DevicePool pool;
    private final GpuShare share;
    private final int maxBlocks;
    private final long state;
    private final int slots;
    private final Lane[] lanes;
    private final long[] weights;
    private final KernelLauncher launcher;

    /**
     * GPU buffers for tables too large for a kernel parameter, largest last. A graph may still use the smaller ones.
     */
    private final List<DevicePool.Piece> uploaded = new ArrayList<>();

    private long[] table = {};

    ExchangeLaunch(
            CudaContext context,
            BuiltIns builtIns,
            DevicePool pool,
            GpuShare share,
            int maxBlocks,
            long state,
            int slots,
            Lane[] lanes) {
        this.builtIns = builtIns;
        this.pool = pool;
        this.share = share;
        this.maxBlocks = maxBlocks;
        this.state = state;
        this.slots = slots;
        this.lanes = lanes;
        this.weights = new long[lanes.length];
        this.launcher = new KernelLauncher(context, HEADER_FIELDS + MANY_WORDS);
    }

    /** Launches the lanes from {@code first} up to {@code end} that have messages. */
    void run(Gpu.Stream stream, int first, int end, int counting) {
        int active = 0;
        int words = 0;
        long totalWeight = 0;
        for (int i = first; i < end; i++) {
            MessageList messages = lanes[i].messages();
            if (messages.size() != 0) {
                active++;
                words += LANE_WORDS + MessageList.WORDS * messages.size();
                weights[i] = lanes[i].kind() == SEND
                        ? Math.min(slots, messages.largeChunks(true))
                        : messages.largeChunks(false);
                totalWeight += weights[i];
            }
        }
        if (active == 0) {
            return;
        }
        int mostLanes = MAX_WARPS_IN_BLOCK * share.residentBlocks(BLOCKS_IN_MULTIPROCESSOR);
        if (active > mostLanes) {
            throw new ShmemException("a group sends to and receives from " + active
                    + " peers in all, but this PE's share of the GPU holds " + mostLanes + " warps at once");
        }
        table = words <= table.length ? table : new long[2 * words];
        int blocks = Math.min(share.waitingBlocks(), maxBlocks);
        int warps = fillTable(first, end, active, Math.max(0, blocks * MAX_WARPS_IN_BLOCK - active), totalWeight);
        int warpsInBlock = Math.min(Math.ceilDiv(warps, blocks), MAX_WARPS_IN_BLOCK);

        launcher.set(5, words > MANY_WORDS ? upload(stream, words) : 0);
        launcher.set(0, state);
        launcher.set(1, slots);
        launcher.set(2, counting);
        launcher.set(3, active);
        launcher.set(4, totalWeight * MessageList.CHUNK_BYTES * share.sharers() <= MAX_STREAMING_BYTES ? 1 : 0);
        for (int i = 0; words <= MANY_WORDS && i < words; i++) {
            launcher.set(HEADER_FIELDS + i, table[i]);
        }
        long function = words <= FEW_WORDS ? builtIns.exchangeFew() : builtIns.exchangeMany();
        launcher.launch(function, stream, Math.ceilDiv(warps, warpsInBlock), WARP * warpsInBlock);
    }

    /** Gives each lane one warp and a share of the spare ones, but no more than it has chunks. Returns the total. */
    private int fillTable(int first, int end, int active, int spareWarps, long totalWeight) {
        int warps = 0;
        int messages = 0;
        for (int i = first, at = 0; i < end; i++) {
            Lane lane = lanes[i];
            if (lane.messages().size() != 0) {
                lane.messages().copyTo(table, active * LANE_WORDS + messages * MessageList.WORDS);
                messages += lane.messages().size();
                warps += weights[i] == 0 ? 1 : (int) Math.min(weights[i], 1 + spareWarps * weights[i] / totalWeight);
                table[at++] = lane.mine();
                table[at++] = lane.theirs();
                table[at++] = (long) lane.worldPe() << 32 | lane.kind();
                table[at++] = (long) messages << 32 | warps;
            }
        }
        return warps;
    }

    private long upload(Gpu.Stream stream, int words) {
        long bytes = (long) words * Long.BYTES;
        if (uploaded.isEmpty() || uploaded.getLast().size() < bytes) {
            uploaded.add(pool.allocate(2 * Long.highestOneBit(bytes)));
        }
        long address = uploaded.getLast().address();
        for (int done = 0; done < words; done += MANY_WORDS) {
            int count = Math.min(MANY_WORDS, words - done);
            launcher.set(0, address + (long) done * Long.BYTES);
            launcher.set(1, count);
            for (int i = 0; i < count; i++) {
                launcher.set(2 + i, table[done + i]);
            }
            ((CudaStream) stream).awaitRoom();
            launcher.launch(builtIns.upload(), stream, 1, 512);
        }
        return address;
    }

    void close() {
        uploaded.forEach(DevicePool.Piece::close);
    }
}
