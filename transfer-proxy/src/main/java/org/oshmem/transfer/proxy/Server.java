package org.oshmem.transfer.proxy;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spi.TransferContext;
import org.oshmem.spi.Waiter;

/**
 * Makes the requests of all PEs on this PE's GPU, with copies alone: a kernel might not get to run beside those that wait
 * for it. Every atomic on this PE's memory comes here, so a read and a write in turn make one.
 */
final class Server {
    private final Layout layout;
    private final Spml spml;
    private final Waiter waiter;
    private final Region host;
    private final Regions regions;
    private final int myPe;
    private final Gpu.Stream stream;
    private final MemorySegment batch;
    private final Memory answer;
    private final Request request = new Request();
    private final long[] served;

    Server(Layout layout, TransferContext context, Region host, Regions regions, Gpu.Stream stream) {
        this.layout = layout;
        this.spml = context.spml();
        this.waiter = context.job().waiter();
        this.host = host;
        this.regions = regions;
        this.myPe = context.job().myPe();
        this.stream = stream;
        this.batch = context.gpu().pinned(layout.batchBytes());
        this.answer = Memory.of(context.gpu().pinned(layout.chunkBytes()));
        this.served = new long[layout.nPes()];
    }

    /** Serves a batch from each PE that has one, and returns whether any had. */
    boolean step() {
        boolean worked = false;
        for (int pe = 0; pe < served.length; pe++) {
            long inbox = layout.inbox(pe, served[pe] + 1);
            long flag = Segments.getAcquire(host.segment(), inbox); // pairs with the flag of the sender's post
            if (flag >>> Outboxes.LENGTH_BITS == served[pe] + 1) {
                serve(pe, inbox + Layout.FLAG_BYTES, flag & ((1 << Outboxes.LENGTH_BITS) - 1));
                spml.post(host, 0, answer, 0, 0, layout.served(myPe), ++served[pe], pe);
                worked = true;
            }
        }
        return worked;
    }

    private void serve(int pe, long from, long length) {
        Segments.copy(batch, 0, host.segment(), from, length);
        for (long at = 0; at < length; at += request.bytesInBatch()) {
            request.unpack(batch, at);
            Region region = regions.withKey(request.region);
            Objects.checkFromIndexSize(request.offset, request.bytes(), region.size());
            long address = region.address() + request.offset;
            switch (request.kind) {
                case Request.PUT ->
                    stream.copy(address, batch.address() + at + Request.BYTES_IN_BATCH, request.bytes());
                case Request.PUT_WORD -> stream.copy(address, batch.address() + at + Request.OPERAND, request.bytes());
                case Request.GET -> read(address);
                default -> update(address, at + Request.OPERAND);
            }
            if (request.isAnswered()) {
                long flag = layout.answer(request.buffer);
                spml.post(host, flag + Layout.FLAG_BYTES, answer, 0, request.bytes(), flag, request.turn, pe);
            }
        }
        finishCopies();
    }

    private void read(long address) {
        answer.segment().set(JAVA_LONG, 0, 0); // so that a narrow word reads as a long
        stream.copy(answer.address(), address, request.bytes());
        finishCopies();
    }

    /** The new value takes the operand's place, which stays until the batch's copies have finished. */
    private void update(long address, long operandAt) {
        read(address);
        long old = answer.segment().get(JAVA_LONG, 0);
        long updated = request.updated(old);
        if (updated != old) {
            batch.set(JAVA_LONG, operandAt, updated);
            stream.copy(address, batch.address() + operandAt, request.bytes());
            if (request.isAnswered()) {
                finishCopies(); // whoever has the answer may next write the word with a store
            }
        }
    }

    private void finishCopies() {
        for (long state = Waiter.START; !stream.isIdle(); ) {
            state = waiter.idle(state, Waiter.ANY_PE);
        }
    }
}
