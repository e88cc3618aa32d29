package org.oshmem.runtime.stall;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.util.Hash;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/**
 * Slots in each PE's memory for short messages from the other PEs. Sending never waits for the receiver, so a PE that
 * has stopped holds nobody up. In return a message may overwrite an unread one. Two that are written at once can be
 * mixed up, so a slot's flag is the checksum of its message.
 */
final class Mailbox {
    private static final long LENGTH = Long.BYTES;
    private static final long MESSAGE = 2 * Long.BYTES;

    private final Region region;
    private final long offset;
    private final int capacity;
    private final Spml spml;

    /** For each slot, the flag of the last message that was received. */
    private final long[] received;

    /** The slots take {@link #bytes} from {@code offset} on. {@code capacity} is a multiple of 8. */
    Mailbox(Region region, long offset, int slots, int capacity, Spml spml) {
        this.region = region;
        this.offset = offset;
        this.capacity = capacity;
        this.spml = spml;
        this.received = new long[slots];
    }

    static long bytes(int slots, int capacity) {
        return slots * (MESSAGE + capacity);
    }

    private long start(int slot) {
        return offset + bytes(slot, capacity);
    }

    private static long checksum(byte[] message) {
        long hash = message.length;
        for (byte next : message) {
            hash = Hash.of(hash, next);
        }
        return hash | 1;
    }

    void send(int slot, byte[] message, int pe) {
        byte[] data = ByteBuffer.allocate(Long.BYTES + Objects.checkIndex(message.length, capacity + 1))
                .order(ByteOrder.nativeOrder())
                .putLong(message.length)
                .put(message)
                .array();
        long start = start(slot);
        spml.post(
                region,
                start + LENGTH,
                Memory.of(MemorySegment.ofArray(data)),
                0,
                data.length,
                start,
                checksum(message),
                pe);
    }

    private long flag(int slot) {
        return Segments.getAcquire(region.segment(), start(slot)); // pairs with the flag of the sender's post
    }

    /** Whether something has been written to the slot since the last message was received from it. */
    boolean hasMail(int slot) {
        return flag(slot) != received[slot];
    }

    /** The slot's message, if it is new and whole. */
    byte @Nullable [] receive(int slot) {
        long flag = flag(slot);
        if (flag == received[slot]) {
            return null;
        }
        byte[] message = contents(slot);
        if (checksum(message) != flag) {
            return null;
        }
        received[slot] = flag;
        return message;
    }

    /** What the slot holds, which may be a mix of two messages. */
    byte[] contents(int slot) {
        MemorySegment mine = region.segment();
        long length = Math.clamp(mine.get(JAVA_LONG, start(slot) + LENGTH), 0, capacity);
        return mine.asSlice(start(slot) + MESSAGE, length).toArray(JAVA_BYTE);
    }
}
