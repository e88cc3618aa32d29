package org.oshmem.runtime.message;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;
import static org.oshmem.runtime.message.Ring.DATA;
import static org.oshmem.runtime.message.Ring.EMPTIED;
import static org.oshmem.runtime.message.Ring.HEADER;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.runtime.transport.Router;
import org.oshmem.runtime.waiting.PeerWaiter;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Words;

/**
 * A pair of queues between this member and one peer, one in each direction. One thread may send while another receives.
 * Each queue is a {@link Ring}. If the {@link PipeLayout} has a pool, the sender chooses the ring before its first
 * message, and writes the complement of its number where the receiver expects that message.
 *
 * <p>For flow control, the receiver writes the number of slots that it has emptied into its port on the sender. It also
 * puts that count in each slot that it sends itself, so with traffic in both directions the sender seldom needs to read
 * the port's count, which would be a cache miss.
 */
final class Pipe {
    /** In a full ring. */
    static final int SLOTS = 4;

    private final Region region;
    private final PipeLayout layout;
    private final Router spml;
    private final int me;
    private final int peer;

    /** The count of the peer's port here. */
    private final Words theirCount;

    /** The count of this member's port on the peer; null if that is not mapped. */
    private final @Nullable Words myCount;

    private Ring incoming;
    private Ring outgoing;
    private boolean hasChosenOutgoing;

    /** If the peer is not mapped, a slot is assembled here, so that one post can send it. */
    private @Nullable Memory sendBuffer;

    /** For {@link #sendWord}. */
    private final long[] word = new long[1];

    private final MemorySegment wordBytes = MemorySegment.ofArray(word);

    private long sent;
    private long knownEmptied;
    // The receiving thread writes these two with release in empty(). The sending thread reads them with acquire: the
    // slots that this member has emptied in send(), and those that the peer has reported in hasEmptied().
    private final AtomicLong received = new AtomicLong();
    private final AtomicLong reportedEmptied = new AtomicLong();

    Pipe(Region region, PipeLayout layout, Router spml, int me, int peer) {
        MemorySegment mapped = spml.mapped(region, peer);
        int slots = layout.isPooled() ? 1 : SLOTS;
        long slotBytes = layout.isPooled() ? Ring.MIN_SLOT_BYTES : layout.slotBytes();
        this.region = region;
        this.layout = layout;
        this.spml = spml;
        this.me = me;
        this.peer = peer;
        this.theirCount = Words.of(region.segment(), layout.count(peer));
        this.myCount = mapped == null ? null : Words.of(mapped, layout.count(me));
        this.incoming = new Ring(region.segment(), layout.portRing(peer), slots, slotBytes);
        this.outgoing = new Ring(mapped, layout.portRing(me), slots, slotBytes);
        this.hasChosenOutgoing = !layout.isPooled();
    }

    /** The most data in the next slot that is sent. {@link #hasRoom} must have been called. */
    long sendCapacity() {
        return outgoing.capacity();
    }

    /** The most data in the slot that has arrived. */
    long receiveCapacity() {
        return incoming.capacity();
    }

    /** The most data in a slot of a full ring. */
    long fullCapacity() {
        return layout.slotBytes() - bytesOf(DATA);
    }

    /** Whether this member sends through a ring that is full-sized, and that it does not map. */
    boolean postsToFullRing() {
        return myCount == null && !outgoing.isNarrow();
    }

    private static long bytesOf(int words) {
        return (long) words * Long.BYTES;
    }

    private boolean hasEmptied(long count) {
        knownEmptied = Math.max(knownEmptied, reportedEmptied.get());
        if (knownEmptied < count) {
            // Acquire pairs with the peer's release in empty(): it has finished reading these slots, so they can be
            // reused.
            knownEmptied = theirCount.getAcquire(0);
        }
        return knownEmptied >= count;
    }

    /** Only for a member that is about to send, since the first call may take a ring from the peer's pool. */
    boolean hasRoom() {
        if (!hasChosenOutgoing) {
            chooseOutgoing();
        }
        return hasEmptied(sent + 1 - outgoing.slots);
    }

    private void chooseOutgoing() {
        long number = spml.fetchAtomic(AtomicOp.ADD, region, layout.poolCounter(), Long.BYTES, 1, 0, peer);
        if (number < layout.pooledRings()) {
            spml.post(region, outgoing.offset, region, 0, 0, outgoing.offset, ~number, peer);
            outgoing = pooledRing(spml.mapped(region, peer), number);
        }
        hasChosenOutgoing = true;
    }

    private Ring pooledRing(@Nullable MemorySegment memory, long number) {
        return new Ring(memory, layout.pooledRing(number), SLOTS, layout.slotBytes());
    }

    /** Whether the peer has emptied every slot that this member has sent. */
    boolean isDrained() {
        return hasEmptied(sent);
    }

    /** Sends a header word and at most {@link #sendCapacity} bytes. {@link #hasRoom} must have returned true. */
    @OutOfLine
    void send(long word, MemorySegment source, long offset, long bytes) {
        int slot = outgoing.slot(sent++);
        Words mapped = outgoing.words;
        if (mapped != null) {
            Segments.copy(mapped.segment(), bytesOf(slot + DATA), source, offset, bytes);
            mapped.set(slot + HEADER, word);
            if (!outgoing.isNarrow()) {
                mapped.set(slot + EMPTIED, received.get());
            }
            // Release publishes the writes above; pairs with the acquire in the peer's hasArrival().
            mapped.setRelease(slot, sent);
            spml.activity.note();
        } else {
            post(outgoing.offset + bytesOf(slot), word, source, offset, bytes);
        }
    }

    /** Like {@link #send}, with one word for its data. */
    void sendWord(long header, long value) {
        word[0] = value;
        send(header, wordBytes, 0, Long.BYTES);
    }

    private void post(long slotOffset, long word, MemorySegment source, long offset, long bytes) {
        if (sendBuffer == null) {
            sendBuffer = Memory.of(MemorySegment.ofArray(new long[outgoing.slotWords]));
        }
        sendBuffer.segment().setAtIndex(JAVA_LONG, HEADER, word);
        sendBuffer.segment().setAtIndex(JAVA_LONG, EMPTIED, received.get());
        Segments.copy(sendBuffer.segment(), bytesOf(DATA), source, offset, bytes);
        long first = bytesOf(outgoing.isNarrow() ? HEADER : EMPTIED);
        spml.post(region, slotOffset + first, sendBuffer, first, bytesOf(DATA) - first + bytes, slotOffset, sent, peer);
    }

    private Words inbox() {
        return requireNonNull(incoming.words);
    }

    /** The first word of the slot that arrives next. */
    private int nextSlot() {
        return incoming.slot(received.get());
    }

    /**
     * Whether the next slot has arrived. The acquire pairs with the release, or the post, in the peer's {@link #send}.
     */
    boolean hasArrival() {
        long number = inbox().getAcquire(nextSlot());
        return number == received.get() + 1 || (number < 0 && hasArrivalInPool(~number));
    }

    private boolean hasArrivalInPool(long ring) {
        incoming = pooledRing(region.segment(), ring);
        return hasArrival();
    }

    /** Like {@link #hasArrival}, but may wait a little for it. */
    boolean awaitArrivalBriefly(PeerWaiter waiter) {
        return incoming.isNarrow()
                ? hasArrival()
                : waiter.awaitEqualBriefly(inbox(), nextSlot(), received.get() + 1, peer);
    }

    /** The header word of the slot that has arrived. */
    long word() {
        return inbox().get(nextSlot() + HEADER);
    }

    long firstDataWord() {
        return inbox().get(nextSlot() + DATA);
    }

    void read(MemorySegment dest, long offset, long bytes) {
        Segments.copy(dest, offset, inbox().segment(), bytesOf(nextSlot() + DATA), bytes);
    }

    /** Takes the header and the first data word of a slot. */
    interface SlotVisitor {
        void visit(long header, long firstDataWord);
    }

    /** After {@link #hasArrival}: shows all the slots that have arrived, and leaves them where they are. */
    void forEachArrival(SlotVisitor visitor) {
        // Acquire as in hasArrival().
        for (long next = received.get(); inbox().getAcquire(incoming.slot(next)) == next + 1; next++) {
            visitor.visit(inbox().get(incoming.slot(next) + HEADER), inbox().get(incoming.slot(next) + DATA));
        }
    }

    /** Frees the slot that has arrived, so that the peer can reuse it, and moves on to the next. */
    @OutOfLine
    void empty() {
        long emptied = received.get() + 1;
        reportedEmptied.setRelease(inbox().get(nextSlot() + EMPTIED));
        received.setRelease(emptied);
        if (myCount != null) {
            // Release keeps the reads of the slot before this store; pairs with the acquire in the peer's hasEmptied().
            myCount.setRelease(0, emptied);
            spml.activity.note();
        } else {
            long count = layout.count(me);
            spml.post(region, count, region, 0, 0, count, emptied, peer);
        }
    }
}
