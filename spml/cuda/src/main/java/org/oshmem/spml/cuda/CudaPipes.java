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

/**
 * A team's two-sided messages; the host's side of {@code exchange.cuh}. It sorts a group of sends and receives into
 * lanes, one for each peer and direction, and chooses whether the kernel or the stream waits for the peers.
 */
final class CudaPipes implements GpuKernels.Pipes {
    // The sizes of a Pipe and a Slot of exchange.cuh, and the offsets of the two counters on which streams wait.
    static final long PIPE_HEADER_BYTES = 128;
    static final long SLOT_BYTES = 10496;
    static final long WAITING = 72;
    static final long UNTAKEN = 80;

    private final DeviceState state;
    private final PeerMemory peers;
    private final boolean sharesAddresses;
    private final Function<ExchangeLaunch.Lane[], ExchangeLaunch> newLaunch;
    private final int me;
    private final int slots;
    private final boolean waitsInStreams;

    /** A sending lane for each member, then a receiving lane for each, then one for copies within this PE. */
    private final ExchangeLaunch.Lane[] lanes;

    private final int nPes;
    private final StreamWords words;
    private @Nullable ExchangeLaunch launch;

    /** Sends to this PE itself, minus receives from it, that earlier groups have left unmatched. */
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
        this.peers = peers;
        this.sharesAddresses = sharesAddresses;
        this.newLaunch = newLaunch;
        this.me = group.myPe();
        this.nPes = group.nPes();
        this.slots = slots;
        this.waitsInStreams = waitsInStreams;
        this.words = words;
        this.lanes = new ExchangeLaunch.Lane[2 * nPes + 1];
        for (int i = 0; i < lanes.length; i++) {
            int member = i < 2 * nPes ? i % nPes : me;
            int pe = group.worldPe(member);
            lanes[i] = new ExchangeLaunch.Lane(
                    region.address() + offset + member * pipeBytes(slots),
                    peers.address(region, pe) + offset + me * pipeBytes(slots),
                    i / nPes,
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
        boolean isLargeSend = sends && count * type.bytes() > MessageList.EAGER_BYTES;
        lanes[sends ? member : nPes + member]
                .messages()
                .add(address, shape, isLargeSend ? origin(member, memory, offset) : 0);
    }

    @Override
    public void add(
            boolean sends,
            int member,
            Region dest,
            long destOffset,
            Region source,
            long sourceOffset,
            long bytes,
            long signature) {
        long shape = MessageShape.inCall(signature, bytes);
        if (sends) {
            lanes[member].messages().add(source.address() + sourceOffset, shape, MessageList.KNOWN_TO_RECEIVER);
        } else {
            ExchangeLaunch.Lane lane = lanes[nPes + member];
            long origin = peers.address(source, lane.worldPe()) + sourceOffset;
            lane.messages().add(dest.address() + destOffset, shape, MessageList.ADDRESS | origin);
        }
    }

    /** Where the receiver of a large message finds its data: {@code Message::origin} of {@code exchange.cuh}. */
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
            if (waitsInStreams && canWaitInStream()) {
                launchInSteps(launch, stream);
            } else {
                launch.run(stream, 0, lanes.length, waitsInStreams ? ExchangeLaunch.COUNTS : 0);
            }
        } finally {
            for (ExchangeLaunch.Lane lane : lanes) {
                lane.messages().clear();
            }
        }
    }

    /** Turns this PE's messages to itself into plain copies, unless some are to be matched in another group. */
    private void pairMessagesToSelf() {
        MessageList sends = lanes[me].messages();
        MessageList receives = lanes[nPes + me].messages();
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
                lanes[2 * nPes].messages().add(receives.local(i), receives.shape(i), sends.local(i));
            }
        }
        sends.clear();
        receives.clear();
    }

    /**
     * Whether the stream can do this group's waiting in place of the kernel. A kernel takes messages as they come, but
     * a stream waits until all have come. That cannot deadlock if no send waits for a free slot, and if no large
     * message, whose sender waits until it has been received, is held up by another message.
     */
    private boolean canWaitInStream() {
        int receives = 0;
        boolean receivesLarge = false;
        for (int member = 0; member < nPes; member++) {
            MessageList out = lanes[member].messages();
            MessageList in = lanes[nPes + member].messages();
            if (Math.max(out.size(), in.size()) > slots / 2 || out.largeChunks(true) != 0) {
                return false;
            }
            receives += in.size();
            receivesLarge |= in.largeChunks(false) != 0;
        }
        return !receivesLarge || receives == 1;
    }

    /**
     * Sends in one launch, waits in the stream until every expected message has come, receives in a second launch, and
     * waits in the stream until the peers have read the large messages from this PE's memory.
     */
    private void launchInSteps(ExchangeLaunch kernel, Gpu.Stream stream) {
        kernel.run(stream, 0, nPes, ExchangeLaunch.COUNTS_AND_RETURNS_EARLY);
        for (int i = nPes; i < 2 * nPes; i++) {
            if (lanes[i].messages().size() != 0) {
                words.awaitAtLeast(
                        lanes[i].mine() + WAITING, lanes[i].messages().size(), lanes[i].worldPe(), true);
            }
        }
        words.enqueue(stream);
        kernel.run(stream, nPes, lanes.length, ExchangeLaunch.COUNTS);
        for (int i = 0; i < nPes; i++) {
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
