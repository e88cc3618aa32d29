package org.oshmem.scoll.nccl;

import java.util.ArrayList;
import java.util.List;
import org.oshmem.ElementType;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.GpuTeam;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Waiter;

/**
 * Gives NCCL the data of large messages between two members. The runtime's side pipes run beside it with all else: small
 * messages, which must not wait for their receiver, and a header for each large one, since NCCL never compares the ends.
 */
final class NcclPipes implements GpuKernels.Pipes {
    private record ToSelf(Memory memory, long offset, ElementType<?> type, long count) {
        long address() {
            return memory.address() + offset;
        }

        boolean matches(ToSelf other) {
            return type == other.type && count == other.count;
        }
    }

    private final Communicator communicator;
    private final GpuTeam.SidePipes side;
    private final Waiter waiter;
    private final int me;
    private final long smallBytes;
    private final MessageBatch large = new MessageBatch();
    private final List<ToSelf> sendsToSelf = new ArrayList<>();
    private final List<ToSelf> receivesFromSelf = new ArrayList<>();

    /** Sends to this PE itself, minus receives from it, that earlier groups have left unmatched. */
    private long unmatchedToSelf;

    NcclPipes(GpuTeam team, long smallBytes) {
        this.communicator = Connector.communicatorOf(team);
        this.side = team.sidePipes();
        this.waiter = team.waiter();
        this.me = team.group().myPe();
        this.smallBytes = smallBytes;
    }

    @Override
    public void add(boolean sends, int member, Memory memory, long offset, ElementType<?> type, long count) {
        if (member == me) {
            (sends ? sendsToSelf : receivesFromSelf).add(new ToSelf(memory, offset, type, count));
        } else if (count * type.bytes() <= smallBytes) {
            side.add(sends, member, memory, offset, type, count);
        } else {
            side.addHeader(sends, member, memory, type, count);
            large.add(sends, member, memory.address() + offset, count * type.bytes());
        }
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
        if (member == me) {
            add(sends, member, sends ? source : dest, sends ? sourceOffset : destOffset, ElementType.BYTE, bytes);
        } else if (bytes <= smallBytes) {
            side.add(sends, member, dest, destOffset, source, sourceOffset, bytes, signature);
        } else {
            side.add(sends, member, dest, destOffset, source, sourceOffset, 0, signature); // compares the calls
            add(sends, member, sends ? source : dest, sends ? sourceOffset : destOffset, ElementType.BYTE, bytes);
        }
    }

    @Override
    public void launch(Gpu.Stream stream) {
        try {
            boolean copies = pairsAllToSelf();
            if (!copies) {
                unmatchedToSelf += sendsToSelf.size() - receivesFromSelf.size();
                sendsToSelf.forEach(each -> side.add(true, me, each.memory, each.offset, each.type, each.count));
                receivesFromSelf.forEach(each -> side.add(false, me, each.memory, each.offset, each.type, each.count));
            }
            side.start(stream);
            for (int i = 0; copies && i < sendsToSelf.size(); i++) {
                copy(stream, receivesFromSelf.get(i), sendsToSelf.get(i));
            }
            if (!large.isEmpty()) {
                communicator.enqueue(stream, large);
            }
            side.await(stream);
        } finally {
            large.clear();
            sendsToSelf.clear();
            receivesFromSelf.clear();
        }
    }

    /** If not, the side pipes take them: they match across groups, and report ends that differ. */
    private boolean pairsAllToSelf() {
        boolean pairs = unmatchedToSelf == 0 && sendsToSelf.size() == receivesFromSelf.size();
        for (int i = 0; pairs && i < sendsToSelf.size(); i++) {
            pairs = sendsToSelf.get(i).matches(receivesFromSelf.get(i));
        }
        return pairs;
    }

    private void copy(Gpu.Stream stream, ToSelf receive, ToSelf send) {
        for (long state = Waiter.START; !stream.hasRoom(); ) {
            state = waiter.idle(state, Waiter.ANY_PE);
        }
        if (receive.address() != send.address()) {
            stream.copy(receive.address(), send.address(), send.count * send.type.bytes());
        }
    }
}
