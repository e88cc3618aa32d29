package org.oshmem.transfer.proxy;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.GpuPort;
import org.oshmem.spi.Segments;
import org.oshmem.transfer.proxy.Bounces.Piece;

/**
 * The host's end of one ring of requests. It packs the requests that kernels have written into batches, sends those to
 * the targets' proxies, and hands their answers back to the kernels. A slot becomes free only when the target has
 * served its request, so a quiet waits for the same count as a kernel that needs a slot.
 */
final class Lane {
    /** A {@code ProxyLane} has five pointers, two counters and its {@code Lender}. */
    static final long DEVICE_BYTES = (5 + 2 + 1 + Layout.BUFFERS) * (long) Long.BYTES;

    /** The most batches that may have been sent and not yet served. */
    private static final int MAX_PENDING = 64;

    // The offsets in a ProxyProgress.
    private static final long COMPLETED = 0;
    private static final long CONSUMED = 8;
    private static final long PROGRESS_BYTES = 16;

    private final Layout layout;
    private final int firstBuffer;
    private final Outboxes outboxes;
    private final Regions regions;
    private final Places places;
    private final BulkSender bulk;
    private final MemorySegment requests;
    private final MemorySegment payloads;
    private final MemorySegment progress;
    private final MemorySegment answered;
    private final MemorySegment answers;
    private final Request request = new Request();
    private long readPosition;
    private int fences;

    // A circular queue of the pending batches: each one's target, its sequence number at that target, the ring position
    // at which the requests end that it completes, and its piece if it is one of a bulk request.
    private final int[] pendingPe = new int[MAX_PENDING];
    private final long[] pendingNumber = new long[MAX_PENDING];
    private final long[] pendingEnd = new long[MAX_PENDING];
    private final @Nullable Piece[] pendingPiece = new Piece[MAX_PENDING];
    private long sent;
    private long served;
    private long retired;

    // For each answer buffer: a bit that is set while an answer is awaited, the answer's length, and how many answers
    // have been requested into it so far.
    private int awaited;
    private final long[] answerBytes = new long[Layout.BUFFERS];
    private final long[] turns = new long[Layout.BUFFERS];

    Lane(Layout layout, int number, GpuPort gpu, Outboxes outboxes, Regions regions, Places places, BulkSender bulk) {
        this.layout = layout;
        this.firstBuffer = number * Layout.BUFFERS;
        this.outboxes = outboxes;
        this.regions = regions;
        this.places = places;
        this.bulk = bulk;
        SegmentAllocator pinned = SegmentAllocator.slicingAllocator(
                gpu.pinned((long) layout.slots() * (Request.BYTES_IN_RING + Layout.SLOT_BYTES)
                        + (1L + Layout.BUFFERS) * layout.chunkBytes()
                        + 1024));
        this.requests = pinned.allocate((long) layout.slots() * Request.BYTES_IN_RING, Segments.FLAG_SPACING);
        this.payloads =
                pinned.allocate((long) layout.slots() * Layout.SLOT_BYTES + layout.chunkBytes(), Segments.FLAG_SPACING);
        this.progress = pinned.allocate(PROGRESS_BYTES, Segments.FLAG_SPACING);
        this.answered = pinned.allocate((long) Layout.BUFFERS * Long.BYTES, Segments.FLAG_SPACING);
        this.answers = pinned.allocate((long) Layout.BUFFERS * layout.chunkBytes(), Segments.FLAG_SPACING);
    }

    long[] pointers() {
        return Stream.of(requests, payloads, progress, answered, answers)
                .mapToLong(MemorySegment::address)
                .toArray();
    }

    /** Returns whether there was anything to do. */
    boolean step() {
        boolean hasSent = sendBatch();
        boolean hasDelivered = deliverAnswers();
        return complete() || hasSent || hasDelivered;
    }

    boolean isWaiting() {
        return retired != sent || awaited != 0 || bulk.isWaiting();
    }

    private long slot() {
        return readPosition & (layout.slots() - 1);
    }

    private boolean readNext() {
        return request.read(requests, slot() * Request.BYTES_IN_RING);
    }

    /** Sends the next requests as one batch, for as long as they are for the same PE and fit. */
    private boolean sendBatch() {
        if (sent - retired == MAX_PENDING || !readNext() || !outboxes.hasCredit(request.pe)) {
            return false;
        }
        if (request.isBulk()) {
            return sendPiece();
        }
        int pe = request.pe;
        long length = 0;
        do {
            length += moveToBatch(outboxes.batch, length);
        } while (readNext()
                && request.pe == pe
                && !request.isBulk()
                && length + request.bytesInBatch() <= layout.batchBytes());
        send(pe, length, null);
        return true;
    }

    private void send(int pe, long length, @Nullable Piece piece) {
        int at = (int) (sent++ % MAX_PENDING);
        pendingPe[at] = pe;
        pendingNumber[at] = length == 0 ? 0 : outboxes.send(pe, length);
        pendingEnd[at] = readPosition;
        pendingPiece[at] = piece;
    }

    /** Sends the current bulk request's next piece as a batch, if it is ready. */
    private boolean sendPiece() {
        Piece piece = bulk.next(request);
        if (piece == null) {
            return false;
        }
        if (piece.isLast) {
            leaveSlots();
            // Follows the copy engine's reads of the source; pairs with the wait in ProxyCall::bulk.
            Segments.setRelease(progress, CONSUMED, readPosition);
        }
        request.offset += piece.offset;
        request.operand = piece.bytes;
        request.buffer = piece.buffer;
        pack(outboxes.batch, 0);
        send(request.pe, request.bytesInBatch(), piece);
        return true;
    }

    /** Moves the current request from the ring into the batch, and returns the bytes that it has added there. */
    private long moveToBatch(MemorySegment batch, long at) {
        boolean isForTarget = request.kind != Request.EMPTY && request.kind != Request.PROBE;
        if (isForTarget) {
            pack(batch, at);
        } else if (request.kind == Request.PROBE) {
            answerProbe();
        }
        leaveSlots();
        return isForTarget ? request.bytesInBatch() : 0;
    }

    private void leaveSlots() {
        Segments.zero(requests, slot() * Request.BYTES_IN_RING, Request.BYTES_IN_RING);
        readPosition += request.slots();
    }

    private void answerProbe() {
        answers.set(
                JAVA_BYTE, (long) request.buffer * layout.chunkBytes(), places.of(request.expected, request.operand));
        // Publishes the answer; pairs with the wait in ProxyCall::fetch.
        Segments.setRelease(answered, (long) request.buffer * Long.BYTES, ++turns[request.buffer]);
    }

    private void pack(MemorySegment batch, long at) {
        if (request.isAnswered()) {
            awaited |= 1 << request.buffer;
            answerBytes[request.buffer] = request.bytes();
            request.turn = ++turns[request.buffer];
            request.buffer += firstBuffer;
        }
        request.followsFence = request.fences != fences;
        fences = request.fences;
        request.region = regions.withId(request.region).key();
        request.pack(batch, at);
        Segments.copy(batch, at + Request.BYTES_IN_BATCH, payloads, slot() * Layout.SLOT_BYTES, request.payloadBytes());
    }

    private boolean deliverAnswers() {
        int before = awaited;
        for (int rest = awaited; rest != 0; rest &= rest - 1) {
            int buffer = Integer.numberOfTrailingZeros(rest);
            long flag = layout.answer(firstBuffer + buffer);
            // The acquire pairs with the post in Server.answer.
            if (Segments.getAcquire(outboxes.host.segment(), flag) == turns[buffer]) {
                Segments.copy(
                        answers,
                        (long) buffer * layout.chunkBytes(),
                        outboxes.host.segment(),
                        flag + Layout.FLAG_BYTES,
                        answerBytes[buffer]);
                // Publishes the answer; pairs with the wait in ProxyCall::fetch.
                Segments.setRelease(answered, (long) buffer * Long.BYTES, turns[buffer]);
                awaited &= ~(1 << buffer);
            }
        }
        return awaited != before;
    }

    /** Frees the slots of the batches that have been served, oldest first. Returns whether there were any. */
    private boolean complete() {
        for (; served < sent; served++) {
            int at = (int) (served % MAX_PENDING);
            if (outboxes.served(pendingPe[at]) < pendingNumber[at]) {
                break;
            }
            Piece piece = pendingPiece[at];
            if (piece != null) {
                bulk.land(piece);
            }
        }
        long before = retired;
        for (; retired < served; retired++) {
            int at = (int) (retired % MAX_PENDING);
            Piece piece = pendingPiece[at];
            if (piece != null && !bulk.finish(piece)) {
                break;
            }
            // Publishes the zeroed slots and what bulk gets have brought; pairs with ProxyCall::has_completed and bulk.
            Segments.setRelease(progress, COMPLETED, pendingEnd[at]);
        }
        return retired != before;
    }
}
