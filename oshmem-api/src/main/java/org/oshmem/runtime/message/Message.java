package org.oshmem.runtime.message;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.JobFailedException;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.HeapMap;
import org.oshmem.runtime.memory.SymmetricArray;
import org.oshmem.runtime.waiting.PeerWaiter;
import org.oshmem.spi.Waiter;

/**
 * One send or receive, and how far it has got. A small one passes through the pair's {@link Pipe}. A large symmetric
 * one sends only its address, and the receiver gets it in one copy. Any other goes in pieces, through the sender's
 * {@link Outbox} where its {@link Lane} allows, and else through the pipe.
 */
public final class Message {
    static final Message[] NONE = {};

    /** A group that waits to be reused keeps its messages only if there are no more than this. */
    static final int MAX_KEPT = 1 << 14;

    /** Up to this size a send need not wait for its receiver. Beyond it, saving a copy is worth the wait. */
    private static final long MAX_EAGER_BYTES = 4096;

    // A header word: the length in elements, the type, and whether the slot holds only an address or a buffer's number.
    private static final long BY_ADDRESS = 1;
    private static final long IN_OUTBOX = 2;
    private static final int TYPE_SHIFT = 2;
    private static final int LENGTH_SHIFT = 5;
    // A message whose length is an int may have a label above that.
    private static final int LABEL_SHIFT = LENGTH_SHIFT + Integer.SIZE - 1;
    static final int LABELS = 1 << (Long.SIZE - LABEL_SHIFT);
    private static final List<ElementType<?>> TYPES = List.of(
            ElementType.DOUBLE,
            ElementType.LONG,
            ElementType.FLOAT,
            ElementType.INT,
            ElementType.BYTE,
            ElementType.SHORT);

    private final TeamCore team;
    private final HeapMap heap;
    private final Outbox outbox;
    private final Lanes lanes;

    /** Null while the object waits to be reused. */
    @Nullable
    AbstractSpan<?> span;

    boolean done;

    /** An index into {@link #lanes}, since storing a reference would cost a collector's barrier. */
    int lane;

    /** The position of the group's next message in the same lane, for {@link LaneSchedule}. */
    int nextInLane;

    // While it is in a MessageQueue: the next message in its lane, and the call that it belongs to.
    @Nullable
    Message nextQueued;

    MessageQueue.@Nullable Started group;

    private @Nullable ElementType<?> type;

    private long index;
    private long count;
    private long typeBits;
    private long ticket;
    private long moved;
    private boolean hasTurn;
    private boolean started;

    Message(TeamCore team, HeapMap heap, Outbox outbox, Lanes lanes) {
        this.outbox = outbox;
        this.team = team;
        this.heap = heap;
        this.lanes = lanes;
    }

    void set(AbstractSpan<?> newSpan, long newIndex, long newCount, int newLane) {
        if (span != newSpan) { // spares a collector's barrier in loops
            span = newSpan;
        }
        if (type != newSpan.type) {
            type = newSpan.type;
            typeBits = (long) TYPES.indexOf(type) << TYPE_SHIFT;
        }
        index = newIndex;
        count = newCount;
        lane = newLane;
        moved = 0;
        hasTurn = false;
        started = false;
        done = false;
    }

    /** Puts a number below {@link #LABELS} into the header, after {@link #set}. The message cannot be reused then. */
    void label(int label) {
        typeBits |= (long) label << LABEL_SHIFT;
    }

    static int labelIn(long header) {
        return (int) (header >>> LABEL_SHIFT);
    }

    static boolean isInOutbox(long header) {
        return (header & IN_OUTBOX) != 0;
    }

    static int labelledLengthIn(long header) {
        return (int) (header >>> LENGTH_SHIFT) & Integer.MAX_VALUE;
    }

    /** It has left its queue, and must keep nothing alive. */
    void forget() {
        span = null;
        nextQueued = null;
        group = null;
    }

    Lane lane() {
        return lanes.get(lane);
    }

    public AbstractSpan<?> span() {
        return requireNonNull(span);
    }

    /** Its first element in {@link #span}. */
    public long index() {
        return index;
    }

    public long count() {
        return count;
    }

    public boolean isSend() {
        return (lane & 1) == 0;
    }

    /** The member at the other end. */
    public int peer() {
        return lane().peer;
    }

    void takeTicket() {
        ticket = lane().nextTicket.getAndIncrement();
    }

    /** The member that it waits for, or {@link Waiter#ANY_PE} while another thread's message is ahead of it. */
    int awaited() {
        return hasTurn ? lane().peer : Waiter.ANY_PE;
    }

    /** Whether it takes one slot, and fits in the pipe with those ahead of it, so that its sender need not wait. */
    boolean fitsInPipe() {
        Lane mine = lane();
        return count << span().shift <= Math.min(MAX_EAGER_BYTES, mine.pipe.fullCapacity())
                && ticket - mine.serving.get() < Pipe.SLOTS;
    }

    /** For a small receive: waits a little for it, and returns whether it has ended. */
    boolean receiveSoon(PeerWaiter waiter) {
        Lane mine = lane();
        // Acquire as in advance().
        return mine.serving.getAcquire() == ticket && mine.pipe.awaitArrivalBriefly(waiter) && advance();
    }

    /** Does what can be done without waiting, and returns whether that was anything. */
    @OutOfLine
    boolean advance() {
        Lane mine = lane();
        // Acquire pairs with the release below, in the thread that used the pipe before.
        if (done || (!hasTurn && mine.serving.getAcquire() != ticket)) {
            return false;
        }
        hasTurn = true;
        AbstractSpan<?> own = requireNonNull(span);
        long header = count << LENGTH_SHIFT | typeBits;
        boolean advanced = mine.sends ? send(mine, own, header) : receive(mine, own, header);
        if (done) {
            mine.serving.setRelease(ticket + 1);
        }
        return advanced;
    }

    @OutOfLine
    private boolean send(Lane to, AbstractSpan<?> source, long header) {
        Pipe pipe = to.pipe;
        long bytes = count << source.shift;
        SymmetricArray<?> byAddress =
                bytes > MAX_EAGER_BYTES && source instanceof SymmetricArray<?> array ? array : null;
        if (byAddress != null && started) {
            done = pipe.isDrained();
            return done;
        }
        if (!pipe.hasRoom()) {
            return false;
        }
        checkNotFreed("send", source);
        started = true;
        if (byAddress != null) {
            pipe.sendWord(header | BY_ADDRESS, byAddress.heapAddress() + (index << source.shift));
        } else {
            moved += sendPiece(to, source.elements, (index << source.shift) + moved, bytes - moved, header);
            done = moved == bytes;
        }
        return true;
    }

    /** Returns how many of the remaining bytes it has sent. */
    private long sendPiece(Lane to, MemorySegment source, long offset, long remaining, long header) {
        Pipe pipe = to.pipe;
        if (remaining > to.maxPipedBytes()) {
            int buffer = outbox.fill(to, source, offset, remaining);
            if (buffer != Outbox.NONE) {
                pipe.sendWord(header | IN_OUTBOX, buffer);
                return outbox.pieceBytes(buffer, remaining);
            }
        }
        long piece = Math.min(remaining, pipe.sendCapacity());
        pipe.send(header, source, offset, piece);
        return piece;
    }

    @OutOfLine
    private boolean receive(Lane from, AbstractSpan<?> dest, long header) {
        Pipe pipe = from.pipe;
        if (!pipe.hasArrival()) {
            return false;
        }
        long theirs = pipe.word();
        if ((theirs & ~(BY_ADDRESS | IN_OUTBOX)) != header) {
            throw mismatch(from.peer, theirs, dest);
        }
        checkNotFreed("recv", dest);
        long bytes = count << dest.shift;
        if ((theirs & BY_ADDRESS) != 0) {
            heap.get(team.spml, dest, index, pipe.firstDataWord(), bytes, from.peer);
            moved = bytes;
        } else if ((theirs & IN_OUTBOX) != 0) {
            int buffer = (int) pipe.firstDataWord();
            moved += outbox.drain(team.spml, from.peer, buffer, dest, (index << dest.shift) + moved, bytes - moved);
        } else {
            long piece = Math.min(bytes - moved, pipe.receiveCapacity());
            pipe.read(dest.elements, (index << dest.shift) + moved, piece);
            moved += piece;
        }
        pipe.empty();
        done = moved == bytes;
        return true;
    }

    /** Another thread may have freed an array during the wait. Any other span's segment notices that itself. */
    private void checkNotFreed(String call, AbstractSpan<?> own) {
        if (own instanceof SymmetricArray<?> array) {
            array.checkUsable(call, "the span", team.health);
        }
    }

    /** Such as ".send(long[8]#1, 3)". */
    static String describe(boolean sends, Object span, int peer) {
        return (sends ? ".send(" : ".recv(") + span + ", " + peer + ")";
    }

    private JobFailedException mismatch(int member, long theirs, AbstractSpan<?> dest) {
        int me = team.health.myPe();
        String sent = (theirs >>> LENGTH_SHIFT) + " " + TYPES.get((int) (theirs >> TYPE_SHIFT) & 7) + "s";
        return team.health.fail(
                me,
                "a message's sizes differ: PE " + team.worldPe(member) + " sent " + sent + ", but PE " + me
                        + " receives " + count + " " + dest.type + "s");
    }
}
