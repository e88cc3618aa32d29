package org.oshmem.transfer.proxy;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.Segments;

/**
 * One request, as a kernel writes it in a ring ({@code ProxyRequest}) and as it travels in a batch. The object is
 * reused, so that the proxy allocates nothing.
 */
final class Request {
    static final int PUT = 0;
    static final int PUT_WORD = 1;
    static final int GET = 2;
    static final int UPDATE = 3;
    static final int FETCHING_UPDATE = 4;
    /** A ping, which this PE's own proxy completes without sending anything. */
    static final int EMPTY = 5;

    // In a ring, expected holds their local address, and op its place. In a batch, each is one piece, and names a
    // bounce
    // buffer.
    static final int BULK_PUT = 6;
    static final int BULK_GET = 7;

    /** Asks this PE's own proxy for the place of local memory, which {@link Places} gives. */
    static final int PROBE = 8;

    static final int BYTES_IN_RING = 4 * Long.BYTES;

    /** In a batch, a put's data follow these. */
    static final int BYTES_IN_BATCH = 6 * Long.BYTES;

    private static final int OFFSET_BITS = 40;

    int kind;
    int op;
    int width;
    int buffer;
    int pe;
    /** Only in a ring: the low bits of the number of fences that the PE's kernels had made before this request. */
    int fences;
    /** Whether it must take effect after those before it. */
    boolean followsFence;

    /** The region's id in a ring, and its key in a batch. */
    long region;

    long offset;
    long operand;
    long expected;

    /** The value that the target writes to the answer buffer's flag when it answers. */
    long turn;

    /** Reads the request at that offset. Returns false unless the kernel has written all four of its words. */
    boolean read(MemorySegment ring, long at) {
        // Each acquire pairs with the fence in ProxyCall::put or bulk, which publishes a put's data. The top bit of a
        // word says that it has been written.
        long fields = Segments.getAcquire(ring, at);
        offset = Segments.getAcquire(ring, at + 8);
        operand = Segments.getAcquire(ring, at + 16);
        expected = Segments.getAcquire(ring, at + 24);
        if ((fields & offset & operand & expected) >= 0) {
            return false;
        }
        kind = (int) fields & 15;
        op = (int) fields >> 4 & 15;
        width = (int) fields >> 8 & 15;
        buffer = (int) fields >> 14 & 63;
        region = fields >> 20 & 0xFFFFF;
        pe = (int) (fields >> 40) & 0x7FFFFF;
        fences = (int) (offset >> OFFSET_BITS) & 0x7FFFFF;
        offset &= (1L << OFFSET_BITS) - 1;
        operand = (operand & Long.MAX_VALUE) | fields >> 12 << 63;
        expected = (expected & Long.MAX_VALUE) | fields >> 13 << 63;
        return true;
    }

    /** The small fields, as batches and commands hold them. */
    long fields() {
        return kind | op << 4 | width << 8 | (followsFence ? 1 << 12 : 0) | (long) buffer << 13;
    }

    void setFields(long all) {
        int fields = (int) all;
        kind = fields & 15;
        op = fields >> 4 & 15;
        width = fields >> 8 & 15;
        followsFence = (fields & 1 << 12) != 0;
        buffer = fields >> 13;
    }

    void pack(MemorySegment batch, long at) {
        batch.set(JAVA_LONG, at, fields());
        batch.set(JAVA_LONG, at + 8, region);
        batch.set(JAVA_LONG, at + 16, offset);
        batch.set(JAVA_LONG, at + 24, operand);
        batch.set(JAVA_LONG, at + 32, expected);
        batch.set(JAVA_LONG, at + 40, turn);
    }

    void unpack(MemorySegment batch, long at) {
        setFields(batch.get(JAVA_LONG, at));
        region = batch.get(JAVA_LONG, at + 8);
        offset = batch.get(JAVA_LONG, at + 16);
        operand = batch.get(JAVA_LONG, at + 24);
        expected = batch.get(JAVA_LONG, at + 32);
        turn = batch.get(JAVA_LONG, at + 40);
    }

    boolean isAnswered() {
        return kind == GET || kind == FETCHING_UPDATE;
    }

    boolean isBulk() {
        return kind == BULK_PUT || kind == BULK_GET;
    }

    /** How many slots of its ring it takes. */
    long slots() {
        return isBulk()
                ? Math.ceilDiv(operand, Layout.BULK_SLOT_BYTES)
                : Math.max(1, Math.ceilDiv(payloadBytes(), Layout.SLOT_BYTES));
    }

    /** The number of bytes that it reads or writes on the target. */
    long bytes() {
        return kind == PUT || kind == GET || isBulk() ? operand : width;
    }

    long payloadBytes() {
        return kind == PUT ? operand : 0;
    }

    long bytesInBatch() {
        return BYTES_IN_BATCH + ((payloadBytes() + 7) & -8);
    }

    /** The word's value after this atomic. The cases are those of {@code AtomicOp} in {@code oshmem_base.cuh}. */
    long updated(long old) {
        return switch (op) {
            case 0 -> old;
            case 1 -> operand;
            case 2 -> old == expected ? operand : old;
            case 3 -> old + operand;
            case 4 -> old & operand;
            case 5 -> old | operand;
            case 6 -> old ^ operand;
            default ->
                width == Float.BYTES
                        ? Float.floatToRawIntBits(Float.intBitsToFloat((int) old) + Float.intBitsToFloat((int) operand))
                        : Double.doubleToRawLongBits(Double.longBitsToDouble(old) + Double.longBitsToDouble(operand));
        };
    }
}
