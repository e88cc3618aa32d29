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
 * The two queues between this member and one peer. Each is a ring of slots in the receiver's memory; a slot holds its
 * sequence number, a header word and the data, so a small message is one cache line. The receiver counts the slots
 * that it has emptied in the sender's memory. Slots going the other way carry that count too, which spares two-way traffic a
 * cache miss. One thread may send while another receives.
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

    /** This member's part on the peer: a line for the count of emptied slots, then the ring. */
    private final long there;

    private final @Nullable MemorySegment mappedThere;

    /** The peer's part here. */
    private final MemorySegment here;

    /** For a peer that is not mapped: a slot is put together here, and goes as one message. */
    private @Nullable Memory draft;

    private long sent;
    private long knownEmptied;
    // The receiving thread writes these with release; the sending one reads them with acquire.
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

    /** The team's pipes take {@link #bytes} from {@code offset} on. */
    Pipe(Region region, long offset, long slotBytes, Spml spml, int me, int peer) {
        long part = bytes(1, slotBytes);
        this.region = region;
        this.spml = spml;
        this.peer = peer;
        this.slotBytes = slotBytes;
        this.there = offset + me * part;
        this.here = region.segment().asSlice(offset + peer * part, part);
        MemorySegment mapped = spml.mapped(region, peer);
        this.mappedThere = mapped == null ? null : mapped.asSlice(there, part);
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
            knownEmptied = Segments.getAcquire(here, 0); // pairs with the release in empty(): the slot has been read
        }
        return knownEmptied >= count;
    }

    boolean hasRoom() {
        return hasEmptied(sent + 1 - SLOTS);
    }

    /** Whether the peer has dealt with everything sent. */
    boolean isDrained() {
        return hasEmptied(sent);
    }

    /** Needs room. */
    void send(long word, MemorySegment source, long offset, long bytes) {
        long slot = slot(sent++);
        long emptied = (long) RECEIVED.getAcquire(this);
        if (mappedThere != null) {
            Segments.copy(mappedThere, slot + DATA, source, offset, bytes);
            Segments.offHeap(mappedThere).set(JAVA_LONG_UNALIGNED, slot + HEADER, word);
            Segments.offHeap(mappedThere).set(JAVA_LONG_UNALIGNED, slot + EMPTIED, emptied);
            Segments.setRelease(mappedThere, slot, sent); // publishes the slot; pairs with the acquire in hasArrival()
        } else {
            if (draft == null) {
                draft = Memory.of(MemorySegment.ofArray(new long[(int) (slotBytes / Long.BYTES)]));
            }
            draft.segment().set(JAVA_LONG, HEADER, word);
            draft.segment().set(JAVA_LONG, EMPTIED, emptied);
            Segments.copy(draft.segment(), DATA, source, offset, bytes);
            spml.post(region, there + slot + HEADER, draft, HEADER, DATA - HEADER + bytes, there + slot, sent, peer);
        }
    }

    boolean hasArrival() {
        return Segments.getAcquire(here, slot(received)) == received + 1;
    }

    /** The header word of the slot that has arrived. */
    long word() {
        return Segments.offHeap(here).get(JAVA_LONG_UNALIGNED, slot(received) + HEADER);
    }

    long firstDataWord() {
        return Segments.offHeap(here).get(JAVA_LONG_UNALIGNED, slot(received) + DATA);
    }

    void read(MemorySegment dest, long offset, long bytes) {
        Segments.copy(dest, offset, here, slot(received) + DATA, bytes);
    }

    /** Gives the slot back. */
    void empty() {
        REPORTED.setRelease(this, Segments.offHeap(here).get(JAVA_LONG_UNALIGNED, slot(received) + EMPTIED));
        RECEIVED.setRelease(this, received + 1);
        if (mappedThere != null) {
            Segments.setRelease(mappedThere, 0, received); // pairs with the acquire in hasEmptied()
        } else {
            spml.post(region, there, region, 0, 0, there, received, peer);
        }
    }
}
