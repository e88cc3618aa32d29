package org.oshmem.spml.ucx;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Segments;

/**
 * A worker's active messages, for what a NIC cannot do in one operation. The target's CPU serves them, and finds the
 * region by its key, so one for a region that is gone does no harm. Used under the worker's lock.
 */
final class Requests {
    /** Writes blocks, then sets a flag. */
    static final int POST = 0;

    /** Writes blocks, and answers. */
    static final int SCATTER = 1;

    /** Answers with blocks; zeros, if the region is gone. */
    static final int GATHER = 2;

    /** Answers with the region's key for UCX. */
    static final int KEY = 3;

    /** Makes an atomic, and answers with the old value. */
    private static final int ATOMIC = 4;

    private static final int ANSWER = 5;
    private static final List<AtomicOp> OPS = List.of(AtomicOp.values());

    // The header. A post has its flag's offset and value in place of the stride and the token, and an atomic its
    // operation and width in place of the stride.
    private static final long KIND = 0;
    private static final long REGION = 8;
    private static final long OFFSET = 16;
    private static final long STRIDE = 24;
    private static final long BLOCK_BYTES = 32;
    private static final long BLOCKS = 40;
    private static final long TOKEN = 48;
    static final long HEADER_BYTES = 56;

    /** From here on, data in a region are sent from where they lie. */
    static final long MIN_LENT_BYTES = 16 << 10;

    private record Sent(long request, MemorySegment buffer) {}

    private final Worker worker;
    private final UcxContext context;
    private final UcxTransport transport;
    private final Deque<Sent> sent = new ArrayDeque<>();
    private final Map<Long, Consumer<MemorySegment>> awaited = new HashMap<>();
    private long tokens;
    private final AtomicLong ended = new AtomicLong();

    Requests(Worker worker, UcxContext context, UcxTransport transport) {
        this.worker = worker;
        this.context = context;
        this.transport = transport;
    }

    /** A buffer with the header filled in. Any data go after that. */
    MemorySegment prepare(int kind, long region, long offset, long stride, long blockBytes, long blocks) {
        return prepare(kind, region, offset, stride, blockBytes, blocks, 0);
    }

    /** {@code lent} is where the data are, or 0 if they are to go after the header. */
    MemorySegment prepare(int kind, long region, long offset, long stride, long blockBytes, long blocks, long lent) {
        MemorySegment message =
                worker.buffers.take(HEADER_BYTES + (kind == GATHER || lent != 0 ? 0 : blockBytes * blocks));
        message.set(JAVA_LONG, KIND, kind);
        message.set(JAVA_LONG, REGION, region);
        message.set(JAVA_LONG, OFFSET, offset);
        message.set(JAVA_LONG, STRIDE, stride);
        message.set(JAVA_LONG, BLOCK_BYTES, blockBytes);
        message.set(JAVA_LONG, BLOCKS, blocks);
        return message;
    }

    MemorySegment prepareAtomic(long region, long offset, AtomicOp op, int width, long operand, long expected) {
        MemorySegment message =
                prepare(ATOMIC, region, offset, (long) OPS.indexOf(op) << Byte.SIZE | width, Long.BYTES, 2);
        message.set(JAVA_LONG, HEADER_BYTES, operand);
        message.set(JAVA_LONG, HEADER_BYTES + Long.BYTES, expected);
        return message;
    }

    void post(int pe, MemorySegment message, long lent, long flag) {
        sendTo(pe, message, lent, flag, 0);
    }

    /** {@code onAnswer} gets the data under the lock, and may not keep them. */
    void ask(int pe, MemorySegment message, long lent, Consumer<MemorySegment> onAnswer) {
        sendTo(pe, message, lent, ++tokens, UcpH.UCP_AM_SEND_FLAG_REPLY);
        awaited.put(tokens, onAnswer);
    }

    private void sendTo(int pe, MemorySegment message, long lent, long token, int flags) {
        long result = send(worker.endpoint(pe), message, lent, token, flags);
        if (result != 0 && !Ucp.isRequest(result)) {
            throw transport.lost(pe, result);
        }
    }

    private long send(long endpoint, MemorySegment message, long lent, long token, int flags) {
        message.set(JAVA_LONG, TOKEN, token);
        long data = message.get(JAVA_LONG, KIND) == GATHER
                ? 0
                : message.get(JAVA_LONG, BLOCK_BYTES) * message.get(JAVA_LONG, BLOCKS);
        long params = worker.requestParams(flags | UcpH.UCP_AM_SEND_FLAG_EAGER, 0, 0);
        long from = lent != 0 ? lent : message.address() + HEADER_BYTES;
        long result = Calls.call(worker.ucp.amSend, endpoint, 0, message.address(), HEADER_BYTES, from, data, params);
        keepUntilDone(result, message);
        return result;
    }

    /** Gives a buffer back once the operation that uses it has ended. If that fails, the endpoint reports it. */
    void keepUntilDone(long result, MemorySegment buffer) {
        if (Ucp.isRequest(result)) {
            sent.add(new Sent(result, buffer));
        } else {
            worker.buffers.giveBack(buffer);
        }
    }

    void reapSent() {
        while (!sent.isEmpty()
                && (byte) Calls.call(worker.ucp.requestStatus, sent.getFirst().request()) != UcpH.UCS_INPROGRESS) {
            Sent done = sent.removeFirst();
            worker.release(done.request());
            worker.buffers.giveBack(done.buffer());
            ended.incrementAndGet();
        }
    }

    /** Counts the operations that did not end at once. */
    long started() {
        return ended.get() + sent.size();
    }

    /** How many of those have ended, in order. Needs no lock. */
    long ended() {
        return ended.get();
    }

    int unfinished() {
        return sent.size();
    }

    void releaseSent() {
        sent.forEach(each -> worker.release(each.request()));
        sent.clear();
    }

    /** A {@code ucp_am_recv_callback_t}. */
    long arrived(long argument, long header, long headerBytes, long data, long bytes, long params) {
        try {
            serve(Calls.MEMORY.asSlice(header, headerBytes), Calls.MEMORY.asSlice(data, bytes), params);
        } catch (RuntimeException | Error e) {
            transport.failHere("could not serve a peer's request: " + e);
        }
        return UcpH.UCS_OK;
    }

    private void serve(MemorySegment message, MemorySegment data, long params) {
        long kind = message.get(JAVA_LONG_UNALIGNED, KIND);
        long token = message.get(JAVA_LONG_UNALIGNED, TOKEN);
        if (kind == ANSWER) {
            requireNonNull(awaited.remove(token)).accept(data);
            return;
        }
        UcxContext.Registered region = context.find(message.get(JAVA_LONG_UNALIGNED, REGION));
        long offset = message.get(JAVA_LONG_UNALIGNED, OFFSET);
        long stride = message.get(JAVA_LONG_UNALIGNED, STRIDE);
        long blockBytes = message.get(JAVA_LONG_UNALIGNED, BLOCK_BYTES);
        long blocks = message.get(JAVA_LONG_UNALIGNED, BLOCKS);
        if (kind == POST) {
            if (region != null) {
                Segments.copy(region.memory(), offset, data, 0, blockBytes);
                Segments.setRelease(
                        region.memory(), stride, token); // publishes the data; pairs with the receiver's wait
            }
            return;
        }
        long answerBytes = kind == GATHER
                ? blockBytes * blocks
                : kind == ATOMIC ? Long.BYTES : kind == KEY && region != null ? region.key().length : 0;
        // Whoever asks for so much waits for it, so the region stays until it is sent.
        long lent = kind == GATHER && region != null && blocks == 1 && blockBytes >= MIN_LENT_BYTES
                ? region.memory().asSlice(offset, blockBytes).address()
                : 0;
        MemorySegment answer = prepare(ANSWER, 0, 0, 0, answerBytes, 1, lent);
        if (region == null) {
            Segments.zero(answer, HEADER_BYTES, answerBytes);
        } else if (kind == ATOMIC) {
            long operand = data.get(JAVA_LONG_UNALIGNED, 0);
            long expected = data.get(JAVA_LONG_UNALIGNED, Long.BYTES);
            AtomicOp op = OPS.get((int) (stride >> Byte.SIZE));
            answer.set(
                    JAVA_LONG,
                    HEADER_BYTES,
                    Segments.atomic(op, region.memory(), offset, (byte) stride, operand, expected));
        } else if (kind == KEY) {
            MemorySegment.copy(region.key(), 0, answer, JAVA_BYTE, HEADER_BYTES, region.key().length);
        } else if (kind == SCATTER) {
            Segments.copyStrided(region.memory(), offset, stride, data, 0, blockBytes, blockBytes, blocks);
        } else if (lent == 0) {
            Segments.copyStrided(answer, HEADER_BYTES, blockBytes, region.memory(), offset, stride, blockBytes, blocks);
        }
        send(Calls.MEMORY.get(JAVA_LONG, params + UcpH.ucp_am_recv_param_t$reply_ep), answer, lent, token, 0);
    }
}
