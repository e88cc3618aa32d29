package org.oshmem.spml.cuda;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.ShmemException;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.Group;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spml.cuda.memory.PeerMemory;
import org.oshmem.spml.cuda.stream.KernelFault;
import org.oshmem.spml.cuda.stream.MessageShape;
import org.oshmem.spml.cuda.stream.StreamWords;

/** The host's half of {@code exchange.cuh}: it sorts a group into lanes, and chooses how the stream waits for it. */
final class CudaPipes implements GpuKernels.Pipes {
    static final long PIPE_HEADER_BYTES = 128;
    static final long SLOT_BYTES = 10496;
    static final long WAITING = 72;
    static final long UNTAKEN = 80;

    private final DeviceState state;
    private final boolean sharesAddresses;
    private final Function<ExchangeLaunch.Lane[], ExchangeLaunch> newLaunch;
    private final int me;
    private final int slots;
    private final boolean counts;

    /** Each member's sending lane, then each one's receiving lane, then the copies. */
    private final ExchangeLaunch.Lane[] lanes;

    private final int n;
    private final StreamWords words;
    private @Nullable ExchangeLaunch launch;

    /** Sends to this PE itself that no group has received yet. */
    private long unmatchedToSelf;

    /**
     * Makes a team's pipes, which lie at {@code offset} in every member's part of the region.
     *
     * @param sharesAddresses whether a receiver can read any of a sender's GPU memory at the sender's address for it
     * @param newLaunch called at the first launch, since most teams send no messages
     */
    CudaPipes(
            Group group,
            Region region,
            long offset,
            int slots,
            PeerMemory peers,
            DeviceState state,
            boolean sharesAddresses,
            boolean waitsInStreams,
            StreamWords words,
            Function<ExchangeLaunch.Lane[], ExchangeLaunch> newLaunch) {
        this.state = state;
        this.sharesAddresses = sharesAddresses;
        this.newLaunch = newLaunch;
        this.me = group.myPe();
        this.n = group.nPes();
        this.slots = slots;
        this.counts = waitsInStreams;
        this.words = words;
        this.lanes = new ExchangeLaunch.Lane[2 * n + 1];
        for (int i = 0; i < lanes.length; i++) {
            int member = i < 2 * n ? i % n : me;
            int pe = group.worldPe(member);
            lanes[i] = new ExchangeLaunch.Lane(
                    region.address() + offset + member * pipeBytes(slots),
                    peers.address(region, pe) + offset + me * pipeBytes(slots),
                    i / n,
                    pe,
                    new MessageList());
        }
    }

    static long pipeBytes(int slots) {
        return PIPE_HEADER_BYTES + slots * SLOT_BYTES;
    }

    @Override
    public void add(boolean sends, int member, Memory memory, long offset, ElementType<?> type, long count) {
        long address = memory.address() + offset;
        long shape = MessageShape.of(type, count);
        boolean isLent = sends && count * type.bytes() > MessageList.EAGER_BYTES;
        lanes[sends ? member : n + member].messages().add(address, shape, isLent ? origin(member, memory, offset) : 0);
    }

    private long origin(int member, Memory memory, long offset) {
        if (member == me || sharesAddresses) {
            return MessageList.ADDRESS | (memory.address() + offset);
        }
        int slot = state.slotOf(memory);
        return slot < 0 ? MessageList.IN_CHUNKS : (slot + 1L) << MessageList.SLOT_SHIFT | offset;
    }

    @Override
    public void launch(Gpu.Stream stream) {
        try {
            pairMessagesToSelf();
            launch = launch != null ? launch : newLaunch.apply(lanes);
            if (counts && canWaitInStream()) {
                launchInSteps(launch, stream);
            } else {
                launch.run(stream, 0, lanes.length, counts ? ExchangeLaunch.COUNTS : 0);
            }
        } finally {
            for (ExchangeLaunch.Lane lane : lanes) {
                lane.messages().clear();
            }
        }
    }

    /** They become copies, unless some are left for another group. */
    private void pairMessagesToSelf() {
        MessageList sends = lanes[me].messages();
        MessageList receives = lanes[n + me].messages();
        if (unmatchedToSelf != 0 || sends.size() != receives.size()) {
            unmatchedToSelf += sends.size() - receives.size();
            return;
        }
        for (int i = 0; i < sends.size(); i++) {
            if (sends.shape(i) != receives.shape(i)) {
                int pe = lanes[me].worldPe();
                throw new ShmemException(KernelFault.messagesDiffer(pe, sends.shape(i), pe, receives.shape(i)));
            }
            if (sends.local(i) != receives.local(i)) {
                lanes[2 * n].messages().add(receives.local(i), receives.shape(i), sends.local(i));
            }
        }
        sends.clear();
        receives.clear();
    }

    /**
     * A stream cannot wait for whichever message comes first, only for all. That is safe if no send waits for room, and
     * no large message, whose sender waits for its receipt, is held up behind another.
     */
    private boolean canWaitInStream() {
        int receives = 0;
        boolean receivesLarge = false;
        for (int member = 0; member < n; member++) {
            MessageList out = lanes[member].messages();
            MessageList in = lanes[n + member].messages();
            if (Math.max(out.size(), in.size()) > slots / 2 || out.largeChunks(true) != 0) {
                return false;
            }
            receives += in.size();
            receivesLarge |= in.largeChunks(false) != 0;
        }
        return !receivesLarge || receives == 1;
    }

    private void launchInSteps(ExchangeLaunch kernel, Gpu.Stream stream) {
        kernel.run(stream, 0, n, ExchangeLaunch.COUNTS_AND_LENDS);
        for (int i = n; i < 2 * n; i++) {
            if (lanes[i].messages().size() != 0) {
                words.awaitAtLeast(
                        lanes[i].mine() + WAITING, lanes[i].messages().size(), lanes[i].worldPe(), true);
            }
        }
        words.enqueue(stream);
        kernel.run(stream, n, lanes.length, ExchangeLaunch.COUNTS);
        for (int i = 0; i < n; i++) {
            if (lanes[i].messages().largeChunks(false) != 0) {
                words.awaitAtLeast(lanes[i].mine() + UNTAKEN, 0, lanes[i].worldPe(), true);
            }
        }
        words.enqueue(stream);
    }

    void close() {
        if (launch != null) {
            launch.close();
        }
    }
}
