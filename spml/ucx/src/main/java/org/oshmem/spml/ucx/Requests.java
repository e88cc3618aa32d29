package org.oshmem.spml.ucx;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;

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
    private static final int KEY = 3;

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

    private final Worker worker;
    private final UcxContext context;
    private final UcxTransport transport;
    private final Map<Long, Consumer<MemorySegment>> answerHandlers = new HashMap<>();
    private long tokens;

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

    MemorySegment prepare(Atomic atomic) {
        long opAndWidth = (long) OPS.indexOf(atomic.op()) << Byte.SIZE | atomic.width();
        MemorySegment message = prepare(ATOMIC, atomic.region().key(), atomic.offset(), opAndWidth, Long.BYTES, 2);
        message.set(JAVA_LONG, HEADER_BYTES, atomic.operand());
        message.set(JAVA_LONG, HEADER_BYTES + Long.BYTES, atomic.expected());
        return message;
    }

    /** {@code onSent} runs when UCX no longer reads the data at {@code inPlace}. */
    void post(int pe, MemorySegment message, long inPlace, long flag, @Nullable Runnable onSent) {
        send(pe, worker.endpoint(pe), message, inPlace, flag, 0, onSent);
    }

    /**
     * Sends a request. {@code onAnswer} runs inside UCX's callback, and its argument is valid only during the call.
     */
    void ask(int pe, MemorySegment message, Consumer<MemorySegment> onAnswer) {
        ask(pe, message, 0, null, onAnswer);
    }

    void ask(int pe, MemorySegment message, long inPlace, @Nullable Runnable onSent, Consumer<MemorySegment> onAnswer) {
        long endpoint = worker.endpoint(pe);
        answerHandlers.put(++tokens, onAnswer);
        send(pe, endpoint, message, inPlace, tokens, UcpH.UCP_AM_SEND_FLAG_REPLY, onSent);
    }

    /** The answer is a {@link Registered#key}, or empty if the PE has freed the region. */
    void askForKey(int pe, long region, Consumer<MemorySegment> onAnswer) {
        ask(pe, prepare(KEY, region, 0, 0, 0, 0), onAnswer);
    }

    /** Throws if UCX refuses a message to a known PE. Other failures are reported by the endpoint's error handler. */
    private void send(
            int pe,
            long endpoint,
            MemorySegment message,
            long inPlace,
            long token,
            int flags,
            @Nullable Runnable onSent) {
        message.set(JAVA_LONG, TOKEN, token);
        long data = message.get(JAVA_LONG, KIND) == GATHER
                ? 0
                : message.get(JAVA_LONG, BLOCK_BYTES) * message.get(JAVA_LONG, BLOCKS);
        long params = worker.trackedParams(flags | UcpH.UCP_AM_SEND_FLAG_EAGER, 0, 0);
        long from = inPlace != 0 ? inPlace : message.address() + HEADER_BYTES;
        long result = Calls.call(worker.ucp.amSend, endpoint, 0, message.address(), HEADER_BYTES, from, data, params);
        if (pe != Waiter.ANY_PE && result != UcpH.UCS_OK && !Ucp.isRequest(result)) {
            worker.buffers.giveBack(message);
            throw transport.lost(pe, result);
        }
        worker.completions.track(result, _ -> {
            worker.buffers.giveBack(message);
            if (onSent != null) {
                onSent.run();
            }
        });
    }

    /** A {@code ucp_am_recv_callback_t}. */
    long arrived(long argument, long header, long headerBytes, long data, long bytes, long params) {
        try {
            serve(Calls.MEMORY.asSlice(header, headerBytes), Calls.MEMORY.asSlice(data, bytes), params);
        } catch (RuntimeException | Error e) {
            transport.failBecauseOf(e);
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
        Registered region = context.find(message.get(JAVA_LONG_UNALIGNED, REGION));
        long offset = message.get(JAVA_LONG_UNALIGNED, OFFSET);
        long stride = message.get(JAVA_LONG_UNALIGNED, STRIDE);
        long blockBytes = message.get(JAVA_LONG_UNALIGNED, BLOCK_BYTES);
        long blocks = message.get(JAVA_LONG_UNALIGNED, BLOCKS);
        if (kind == POST) {
            if (region != null) {
                Segments.copy(region.memory, offset, data, 0, blockBytes);
                Segments.setRelease(
                        // Release publishes the data; pairs with the acquire load of the flag in the receiver's wait.
                        region.memory, stride, token);
            }
            return;
        }
        long answerBytes = kind == GATHER
                ? blockBytes * blocks
                : kind == ATOMIC ? Long.BYTES : kind == KEY && region != null ? region.key.length : 0;
        long inPlace =
                kind == GATHER && region != null && region.isOpen() && blocks == 1 && blockBytes >= MIN_IN_PLACE_BYTES
                        ? region.memory.asSlice(offset, blockBytes).address()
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
                    Segments.atomic(op, region.memory, offset, (byte) stride, operand, expected));
        } else if (kind == KEY) {
            MemorySegment.copy(region.key, 0, answer, JAVA_BYTE, HEADER_BYTES, region.key.length);
        } else if (kind == SCATTER) {
            Segments.copyStrided(region.memory, offset, stride, data, 0, blockBytes, blockBytes, blocks);
        } else if (inPlace == 0) {
            Segments.copyStrided(answer, HEADER_BYTES, blockBytes, region.memory, offset, stride, blockBytes, blocks);
        }
        long replyEndpoint = Calls.MEMORY.get(JAVA_LONG, params + UcpH.ucp_am_recv_param_t$reply_ep);
        send(
                Waiter.ANY_PE,
                replyEndpoint,
                answer,
                inPlace,
                token,
                0,
                region == null || inPlace == 0 ? null : region.lend());
    }
}
