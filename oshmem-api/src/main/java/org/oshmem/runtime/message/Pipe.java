package org.oshmem.runtime.message;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/**
 * A pair of queues between this member and one peer, one in each direction. One thread may send while another receives.
 *
 * <p>Each queue is a ring of slots in the receiver's memory. A slot has three words and then the data, so a small
 * message fits in one cache line. The first word is the message's number, counted from 1; the sender writes it last,
 * and the receiver polls it. The second is a header for the caller's own use.
 *
 * <p>For flow control, the receiver writes the number of slots that it has emptied into the sender's memory. It also
 * puts that count in the third word of each slot that it sends itself, so with traffic in both directions the sender
 * seldom needs to read the separate count, which would be a cache miss.
 */
final class Pipe {
    private static final int SLOTS = 4;
    private static final long HEADER = Long.BYTES;
    private static final long EMPTIED = 2 * Long.BYTES;
    private static final long DATA = 3 * Long.BYTES;
    private static final VarHandle RECEIVED = field("received");
    private static final VarHandle REPORTED = field("reportedEmptied");

    private final Region region;
    private final Spml spml;
    private final int peer;
    private final long slotBytes;

    /**
     * Where this member writes in the peer's region: the count of emptied slots on its own cache line, then the ring.
     */
    private final long outgoingOffset;

    private final @Nullable MemorySegment mappedOutgoing;

    /** Where the peer writes in this member's region, in the same layout. */
    private final MemorySegment incoming;

    /** If the peer is not mapped, a slot is assembled here, so that one post can send it. */
    private @Nullable Memory sendBuffer;

    private long sent;
    private long knownEmptied;
    // The receiving thread writes these two with release in empty(). The sending thread reads them with acquire: the
    // slots that this member has emptied in send(), and those that the peer has reported in hasEmptied().
    private long received;

    @SuppressWarnings("UnusedVariable") // used through REPORTED
    private long reportedEmptied;

    private static VarHandle field(String name) {
        try {
            return MethodHandles.lookup().findVarHandle(Pipe.class, name, long.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(name, e);
        }
    }

    /** All of a member's pipes together use {@link #bytes} bytes of the region, from {@code offset} on. */
    Pipe(Region region, long offset, long slotBytes, Spml spml, int me, int peer) {
        long ringBytes = bytes(1, slotBytes);
        this.region = region;
        this.spml = spml;
        this.peer = peer;
        this.slotBytes = slotBytes;
        this.outgoingOffset = offset + me * ringBytes;
        this.incoming = region.segment().asSlice(offset + peer * ringBytes, ringBytes);
        MemorySegment mapped = spml.mapped(region, peer);
        this.mappedOutgoing = mapped == null ? null : mapped.asSlice(outgoingOffset, ringBytes);
    }

    static long bytes(int members, long slotBytes) {
        return members * (Segments.FLAG_SPACING + SLOTS * slotBytes);
    }

    /** A slot size from {@code min} to {@code max} that keeps a team's rings near {@code budget} bytes. */
    static long slotBytes(int members, long budget, long min, long max) {
        return Math.clamp(Long.highestOneBit(budget / SLOTS / members), min, max);
    }

    /** The most data in one slot. */
    long capacity() {
        return slotBytes - DATA;
    }

    private long slot(long sequence) {
        return Segments.FLAG_SPACING + (sequence & (SLOTS - 1)) * slotBytes;
    }

    private boolean hasEmptied(long count) {
        knownEmptied = Math.max(knownEmptied, (long) REPORTED.getAcquire(this));
        if (knownEmptied < count) {
            // Acquire pairs with the peer's release in empty(): it has finished reading these slots, so they can be
            // reused.
            knownEmptied = Segments.getAcquire(incoming, 0);
        }
        return knownEmptied >= count;
    }

    boolean hasRoom() {
        return hasEmptied(sent + 1 - SLOTS);
    }

    /** Whether the peer has emptied every slot that this member has sent. */
    boolean isDrained() {
        return hasEmptied(sent);
    }

    /** Sends a header word and at most {@link #capacity} bytes. {@link #hasRoom} must have returned true. */
    void send(long word, MemorySegment source, long offset, long bytes) {
        long slot = slot(sent++);
        long emptied = (long) RECEIVED.getAcquire(this);
        if (mappedOutgoing != null) {
            Segments.copy(mappedOutgoing, slot + DATA, source, offset, bytes);
            Segments.offHeap(mappedOutgoing).set(JAVA_LONG_UNALIGNED, slot + HEADER, word);
            Segments.offHeap(mappedOutgoing).set(JAVA_LONG_UNALIGNED, slot + EMPTIED, emptied);
            // Release publishes the writes above; pairs with the acquire in the peer's hasArrival().
            Segments.setRelease(mappedOutgoing, slot, sent);
        } else {
            if (sendBuffer == null) {
                sendBuffer = Memory.of(MemorySegment.ofArray(new long[(int) (slotBytes / Long.BYTES)]));
            }
            sendBuffer.segment().set(JAVA_LONG, HEADER, word);
            sendBuffer.segment().set(JAVA_LONG, EMPTIED, emptied);
            Segments.copy(sendBuffer.segment(), DATA, source, offset, bytes);
            spml.post(
                    region,
                    outgoingOffset + slot + HEADER,
                    sendBuffer,
                    HEADER,
                    DATA - HEADER + bytes,
                    outgoingOffset + slot,
                    sent,
                    peer);
        }
    }

    /**
     * Whether the next slot has arrived. The acquire pairs with the release, or the post, in the peer's {@link #send}.
     */
    boolean hasArrival() {
        return Segments.getAcquire(incoming, slot(received)) == received + 1;
    }

    /** Whether anything has come from that peer. It spares a member that has used no pipe the making of them. */
    static boolean hasEverReceived(Region region, long offset, long slotBytes, int peer) {
        // Acquire as in hasArrival().
        return Segments.getAcquire(region.segment(), offset + peer * bytes(1, slotBytes) + Segments.FLAG_SPACING) != 0;
    }

    /** The header word of the slot that has arrived. */
    long word() {
        return Segments.offHeap(incoming).get(JAVA_LONG_UNALIGNED, slot(received) + HEADER);
    }

    long firstDataWord() {
        return Segments.offHeap(incoming).get(JAVA_LONG_UNALIGNED, slot(received) + DATA);
    }

    void read(MemorySegment dest, long offset, long bytes) {
        Segments.copy(dest, offset, incoming, slot(received) + DATA, bytes);
    }

    /** Frees the slot that has arrived, so that the peer can reuse it, and moves on to the next. */
    void empty() {
        REPORTED.setRelease(this, Segments.offHeap(incoming).get(JAVA_LONG_UNALIGNED, slot(received) + EMPTIED));
        RECEIVED.setRelease(this, received + 1);
        if (mappedOutgoing != null) {
            // Release keeps the reads of the slot before this store; pairs with the acquire in the peer's hasEmptied().
            Segments.setRelease(mappedOutgoing, 0, received);
        } else {
            spml.post(region, outgoingOffset, region, 0, 0, outgoingOffset, received, peer);
        }
    }
}
