package org.oshmem.transfer.proxy;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spi.TransferContext;

/**
 * The target's side of the proxy. It takes batches from all PEs, one at a time, runs their requests on this PE's GPU,
 * and sends the answers. It hands pieces of bulk requests to the {@link BulkServer}, and goes on with other PEs'
 * batches.
 */
final class Server {
    private static final int NOBODY = -1;

    private final Layout layout;
    private final Spml spml;
    private final Region host;
    private final Regions regions;
    private final int myPe;
    private final Commands commands;
    private final Copier copier;
    private final ServingKernel kernel;
    private final BulkServer bulk;
    private final MemorySegment batch;
    private final Memory answers;
    private final Request request = new Request();

    /** By sender, how many batches have been taken from its inboxes. */
    private final long[] taken;

    /** The PE whose batch is being served, or {@link #NOBODY}. */
    private int sender = NOBODY;

    private int lastSender;

    // The answers to send for the current batch: each one's buffer on the sender, its length, and its flag's value.
    private final int[] owedBuffer = new int[Layout.BUFFERS];
    private final long[] owedBytes = new long[Layout.BUFFERS];
    private final long[] owedTurn = new long[Layout.BUFFERS];
    private int owed;

    Server(
            Layout layout,
            TransferContext context,
            Region host,
            Regions regions,
            Copier copier,
            ServingKernel kernel,
            BulkServer bulk) {
        this.layout = layout;
        this.spml = context.spml();
        this.host = host;
        this.regions = regions;
        this.myPe = context.job().myPe();
        this.commands = new Commands(context.gpu(), layout.batchBytes() / Request.BYTES_IN_BATCH);
        this.copier = copier;
        this.kernel = kernel;
        this.bulk = bulk;
        this.batch = context.gpu().pinned(layout.batchBytes());
        this.answers = Memory.of(context.gpu().pinned((long) Layout.BUFFERS * layout.chunkBytes()));
        this.taken = new long[layout.nPes()];
    }

    /** Returns whether there was anything to do. */
    boolean step() {
        boolean hasFinishedPiece = bulk.step();
        if (sender == NOBODY ? !takeBatch() : kernel.isWorking()) {
            return hasFinishedPiece;
        }
        if (sender != NOBODY) {
            serve();
        }
        return true;
    }

    private void serve() {
        if (kernel.collect()) {
            answer();
        } else if (!kernel.offer(commands)) {
            copier.run(commands, answers.segment());
            answer();
        }
    }

    boolean isWaiting() {
        return sender != NOBODY || bulk.isWaiting();
    }

    /** Polls the senders round-robin, so that none waits behind another's long run of puts. */
    private boolean takeBatch() {
        for (int step = 0; step < taken.length; step++) {
            lastSender = lastSender + 1 == taken.length ? 0 : lastSender + 1;
            long inbox = layout.inbox(lastSender, taken[lastSender] + 1);
            long flag = Segments.getAcquire(host.segment(), inbox); // pairs with the post in Outboxes.send
            if (flag >>> Outboxes.LENGTH_BITS == taken[lastSender] + 1
                    && take(lastSender, inbox + Layout.FLAG_BYTES, flag & ((1 << Outboxes.LENGTH_BITS) - 1))) {
                return true;
            }
        }
        return false;
    }

    /** Returns false if the batch has to wait. */
    private boolean take(int pe, long from, long length) {
        request.unpack(host.segment(), from);
        if (!bulk.admits(request, pe)) {
            return false;
        }
        taken[pe]++;
        if (request.isBulk()) {
            bulk.start(request, addressOnGpu(), pe, taken[pe]);
        } else {
            sender = pe;
            translate(from, length);
        }
        return true;
    }

    private long addressOnGpu() {
        Region region = regions.withKey(request.region);
        return region.address() + Objects.checkFromIndexSize(request.offset, request.bytes(), region.size());
    }

    private void translate(long from, long length) {
        Segments.copy(batch, 0, host.segment(), from, length);
        commands.clear();
        owed = 0;
        for (long at = 0; at < length; at += request.bytesInBatch()) {
            request.unpack(batch, at);
            long onHost = batch.address() + at + Request.BYTES_IN_BATCH;
            if (request.isAnswered()) {
                onHost = answers.address() + (long) owed * layout.chunkBytes();
                owedBuffer[owed] = request.buffer;
                owedBytes[owed] = request.bytes();
                owedTurn[owed++] = request.turn;
            }
            commands.add(request, addressOnGpu(), onHost);
        }
    }

    private void answer() {
        for (int i = 0; i < owed; i++) {
            long flag = layout.answer(owedBuffer[i]);
            spml.post(
                    host,
                    flag + Layout.FLAG_BYTES,
                    answers,
                    (long) i * layout.chunkBytes(),
                    owedBytes[i],
                    flag,
                    owedTurn[i],
                    sender);
        }
        spml.post(host, 0, answers, 0, 0, layout.served(myPe), taken[sender], sender);
        sender = NOBODY;
    }
}
