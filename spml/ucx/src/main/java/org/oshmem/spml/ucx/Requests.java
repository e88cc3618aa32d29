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
 * Sends and serves a worker's active messages, which cover what a NIC cannot do in one operation. The target's CPU
 * looks the region up by its key, so a message for a freed region does no harm. Guarded by the worker's lock.
 */
final class Requests {
    /** Writes the data and then sets a flag. It is not answered. */
    static final int POST = 0;

    /** Writes strided blocks, and answers with an acknowledgement. */
    static final int SCATTER = 1;

    /** Answers with strided blocks of the region, or with zeros if it has been freed. */
    static final int GATHER = 2;

    /** Answers with the region's address and UCX remote key. */
    static final int KEY = 3;

    /** Applies an atomic operation, and answers with the old value. */
    private static final int ATOMIC = 4;

    private static final int ANSWER = 5;
    private static final List<AtomicOp> OPS = List.of(AtomicOp.values());

    // Offsets in the message header. TOKEN matches an answer to its request. A post stores its flag's offset in STRIDE
    // and the flag's value in TOKEN. An atomic stores its operation and width in STRIDE.
    private static final long KIND = 0;
    private static final long REGION = 8;
    private static final long OFFSET = 16;
    private static final long STRIDE = 24;
    private static final long BLOCK_BYTES = 32;
    private static final long BLOCKS = 40;
    private static final long TOKEN = 48;
    static final long HEADER_BYTES = 56;

    /** Data of at least this size are sent straight from their region, without a copy into the message. */
    static final long MIN_IN_PLACE_BYTES = 16 << 10;

    private record Sent(long request, MemorySegment buffer) {}

    private final Worker worker;
    private final UcxContext context;
    private final UcxTransport transport;
    private final Deque<Sent> sent = new ArrayDeque<>();
    private final Map<Long, Consumer<MemorySegment>> answerHandlers = new HashMap<>();
    private long tokens;
    private final AtomicLong ended = new AtomicLong();

    Requests(Worker worker, UcxContext context, UcxTransport transport) {
        this.worker = worker;
        this.context = context;
        this.transport = transport;
    }

    /** Returns a message buffer with its header filled in. The caller writes any data after the header. */
    MemorySegment prepare(int kind, long region, long offset, long stride, long blockBytes, long blocks) {
        return prepare(kind, region, offset, stride, blockBytes, blocks, 0);
    }

    /** As above. {@code inPlace} is the address to send the data from, or 0 if they follow the header. */
    MemorySegment prepare(int kind, long region, long offset, long stride, long blockBytes, long blocks, long inPlace) {
        MemorySegment message =
                worker.buffers.take(HEADER_BYTES + (kind == GATHER || inPlace != 0 ? 0 : blockBytes * blocks));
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

    void post(int pe, MemorySegment message, long inPlace, long flag) {
        sendTo(pe, message, inPlace, flag, 0);
    }

    /**
     * Sends a request. {@code onAnswer} runs under the worker's lock, and its argument is valid only during the call.
     */
    void ask(int pe, MemorySegment message, long inPlace, Consumer<MemorySegment> onAnswer) {
        sendTo(pe, message, inPlace, ++tokens, UcpH.UCP_AM_SEND_FLAG_REPLY);
        answerHandlers.put(tokens, onAnswer);
    }

    private void sendTo(int pe, MemorySegment message, long inPlace, long token, int flags) {
        long result = send(worker.endpoint(pe), message, inPlace, token, flags);
        if (result != 0 && !Ucp.isRequest(result)) {
            throw transport.lost(pe, result);
        }
    }

    private long send(long endpoint, MemorySegment message, long inPlace, long token, int flags) {
        message.set(JAVA_LONG, TOKEN, token);
        long data = message.get(JAVA_LONG, KIND) == GATHER
                ? 0
                : message.get(JAVA_LONG, BLOCK_BYTES) * message.get(JAVA_LONG, BLOCKS);
        long params = worker.requestParams(flags | UcpH.UCP_AM_SEND_FLAG_EAGER, 0, 0);
        long from = inPlace != 0 ? inPlace : message.address() + HEADER_BYTES;
        long result = Calls.call(worker.ucp.amSend, endpoint, 0, message.address(), HEADER_BYTES, from, data, params);
        keepUntilDone(result, message);
        return result;
    }

    /**
     * Returns the buffer to the pool once its operation has ended. A failure is reported by the endpoint's error
     * handler.
     */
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

    /** How many operations so far did not complete immediately. */
    long started() {
        return ended.get() + sent.size();
    }

    /** How many of the {@link #started} operations have ended, counted from the oldest. Needs no lock. */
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
            requireNonNull(answerHandlers.remove(token)).accept(data);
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
                        // Release publishes the data; pairs with the acquire load of the flag in the receiver's wait.
                        region.memory(), stride, token);
            }
            return;
        }
        long answerBytes = kind == GATHER
                ? blockBytes * blocks
                : kind == ATOMIC ? Long.BYTES : kind == KEY && region != null ? region.key().length : 0;
        // Sending in place is safe: a large read is a blocking get, so the region cannot be freed before it returns.
        long inPlace = kind == GATHER && region != null && blocks == 1 && blockBytes >= MIN_IN_PLACE_BYTES
                ? region.memory().asSlice(offset, blockBytes).address()
                : 0;
        MemorySegment answer = prepare(ANSWER, 0, 0, 0, answerBytes, 1, inPlace);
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
        } else if (inPlace == 0) {
            Segments.copyStrided(answer, HEADER_BYTES, blockBytes, region.memory(), offset, stride, blockBytes, blocks);
        }
        send(Calls.MEMORY.get(JAVA_LONG, params + UcpH.ucp_am_recv_param_t$reply_ep), answer, inPlace, token, 0);
    }
}
