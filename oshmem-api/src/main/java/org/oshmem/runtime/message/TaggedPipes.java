package org.oshmem.runtime.message;

import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.transport.Router;
import org.oshmem.runtime.util.Members;
import org.oshmem.spi.Region;
import org.oshmem.spi.Waiter;

/**
 * All-gathers among PEs that have no memory of their own for it, such as the members of a new active set. Each pair of
 * PEs shares one small {@link Pipe}, and every slot carries its gather's tag.
 *
 * <p>Gathers with different tags do not wait for each other. A thread takes whatever has come from a member out of the
 * pipe, and keeps it for the thread that will want that tag. It holds the lock only while it moves slots, never while it
 * waits for a peer.
 */
public final class TaggedPipes {
    // A slot's header: the tag, whether the slot ends its message, and how many bytes it holds.
    private static final int TAG_SHIFT = 12;
    private static final long ENDS_MESSAGE = 1 << 11;
    private static final long LENGTH_MASK = ENDS_MESSAGE - 1;

    private record Source(int pe, long tagBits) {}

    /** What one PE has sent under one tag, and no gather has taken yet. */
    private static final class Inbox {
        final Deque<byte[]> whole = new ArrayDeque<>();
        final ByteArrayOutputStream partial = new ByteArrayOutputStream();
    }

    private final Region region;
    private final PipeLayout layout;
    private final Router spml;
    private final int myPe;
    private final @Nullable Pipe[] pipes;
    private final Map<Source, Inbox> inboxes = new HashMap<>();

    /**
     * It uses {@link #bytes} of a region that all PEs hold, from {@code offset} on.
     *
     * @param spml the world's
     */
    public TaggedPipes(Region region, long offset, Router spml, Members world) {
        this.layout = layout(offset, world.size());
        this.region = region;
        this.spml = spml;
        this.myPe = world.myPe();
        this.pipes = new Pipe[world.size()];
    }

    private static PipeLayout layout(long offset, int nPes) {
        return PipeLayout.of(offset, nPes, PipeLayout.slotBytes(nPes, 4 << 10, 64, 256));
    }

    public static long bytes(int nPes) {
        return layout(0, nPes).bytes();
    }

    /**
     * Returns every member's bytes, in the members' order. Only one thread of a PE at a time may use a tag.
     *
     * @param tag its low 52 bits must differ from those of every other group's
     */
    public List<byte[]> allGather(Members members, long tag, byte[] mine, Waiter waiter) {
        Gather gather = new Gather(members, tag << TAG_SHIFT, mine);
        for (long state = Waiter.START; gather.unfinished > 0; ) {
            state = gather.advance() ? Waiter.START : waiter.idle(state, gather.pending[0]);
        }
        return List.of(gather.received);
    }

    /** How far one all-gather has got. */
    private final class Gather {
        private static final int SENT = -1;

        final byte[][] received;

        /** The first {@link #unfinished} entries are the members with which something is still to be exchanged. */
        final int[] pending;

        int unfinished;

        private final Members members;
        private final long tagBits;
        private final MemorySegment mine;

        /** For each member, how many bytes have gone to it, or SENT once the last slot has. */
        private final int[] sentBytes;

        Gather(Members members, long tagBits, byte[] mine) {
            this.members = members;
            this.tagBits = tagBits;
            this.mine = MemorySegment.ofArray(mine);
            this.received = new byte[members.size()][];
            this.pending = members.all();
            this.unfinished = pending.length;
            this.sentBytes = new int[members.size()];
        }

        /** Does what can be done without waiting, and returns whether that was anything. */
        boolean advance() {
            boolean advanced = false;
            int remaining = 0;
            for (int i = 0; i < unfinished; i++) {
                int member = pending[i];
                synchronized (TaggedPipes.this) {
                    advanced |= send(member);
                    advanced |= receive(member);
                }
                if (sentBytes[member] != SENT || received[member] == null) {
                    pending[remaining++] = member;
                }
            }
            unfinished = remaining;
            return advanced;
        }

        private boolean send(int member) {
            Pipe pipe = pipe(members.worldPe(member));
            if (sentBytes[member] == SENT || !pipe.hasRoom()) {
                return false;
            }
            long left = mine.byteSize() - sentBytes[member];
            long piece = Math.min(left, pipe.sendCapacity());
            pipe.send(tagBits | (piece == left ? ENDS_MESSAGE : 0) | piece, mine, sentBytes[member], piece);
            sentBytes[member] = piece == left ? SENT : sentBytes[member] + (int) piece;
            return true;
        }

        private boolean receive(int member) {
            int pe = members.worldPe(member);
            boolean advanced = drain(pe);
            if (received[member] != null) {
                return advanced;
            }
            Source source = new Source(pe, tagBits);
            Inbox inbox = inboxes.get(source);
            if (inbox == null || inbox.whole.isEmpty()) {
                return advanced;
            }
            received[member] = inbox.whole.remove();
            if (inbox.whole.isEmpty() && inbox.partial.size() == 0) {
                inboxes.remove(source);
            }
            return true;
        }
    }

    private Pipe pipe(int pe) {
        Pipe pipe = pipes[pe];
        if (pipe == null) {
            pipe = new Pipe(region, layout, spml, myPe, pe);
            pipes[pe] = pipe;
        }
        return pipe;
    }

    /** Moves the slots that have come from that PE to their inboxes, and returns whether there were any. */
    private boolean drain(int pe) {
        Pipe pipe = pipe(pe);
        boolean any = false;
        for (; pipe.hasArrival(); pipe.empty()) {
            long header = pipe.word();
            byte[] piece = new byte[(int) (header & LENGTH_MASK)];
            pipe.read(MemorySegment.ofArray(piece), 0, piece.length);
            Inbox inbox = inboxes.computeIfAbsent(new Source(pe, header >>> TAG_SHIFT << TAG_SHIFT), _ -> new Inbox());
            inbox.partial.writeBytes(piece);
            if ((header & ENDS_MESSAGE) != 0) {
                inbox.whole.add(inbox.partial.toByteArray());
                inbox.partial.reset();
            }
            any = true;
        }
        return any;
    }
}
