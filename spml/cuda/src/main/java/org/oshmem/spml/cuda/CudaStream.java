package org.oshmem.spml.cuda;

import static org.oshmem.spml.cuda.Driver.check;

import org.oshmem.spi.Gpu;

/** A borrowed driver stream. */
final class CudaStream implements Gpu.Stream {
    /**
     * A launch into a full queue blocks inside the driver, where no failure can reach it. So an event marks every
     * batch, and the stream has no room until the batch before the last has finished.
     */
    private static final int BATCH = 128;

    private static final int THREADS = 256;

    private final CudaContext context;
    private final CudaContext.Queue queue;
    private final Kernel fill;
    private final Kernel copyBlocks;
    private long enqueued;
    private long eventToPass;
    private boolean closed;

    CudaStream(CudaContext context, long fillFunction, long copyBlocksFunction) {
        this.context = context;
        this.fill = new Kernel(context, fillFunction, 4);
        this.copyBlocks = new Kernel(context, copyBlocksFunction, 6);
        this.queue = context.borrowQueue();
    }

    @Override
    public long handle() {
        return queue.stream();
    }

    synchronized void enqueued() {
        if (++enqueued % BATCH == 0) {
            boolean even = enqueued / BATCH % 2 == 0;
            check(Driver.cuEventRecord(even ? queue.evenEvent() : queue.oddEvent(), handle()), "cuEventRecord");
            eventToPass = even ? queue.oddEvent() : queue.evenEvent();
        }
    }

    @Override
    public synchronized boolean hasRoom() {
        if (eventToPass != 0) {
            context.makeCurrent();
            if (Driver.isDone(Driver.cuEventQuery(eventToPass), "work on the GPU")) {
                eventToPass = 0;
            }
        }
        return eventToPass == 0;
    }

    /** Pinned host memory may be either side. */
    @Override
    public void copy(long dest, long source, long bytes) {
        if (bytes > 0) {
            context.makeCurrent();
            check(Driver.cuMemcpyAsync(dest, source, bytes, handle()), "cuMemcpyAsync");
            enqueued();
        }
    }

    synchronized void copyBlocks(
            long dest, long destStride, long source, long sourceStride, long blockBytes, long blocks) {
        if (blocks == 1) {
            copy(dest, source, blockBytes);
            return;
        }
        copyBlocks.set(0, dest);
        copyBlocks.set(1, destStride);
        copyBlocks.set(2, source);
        copyBlocks.set(3, sourceStride);
        copyBlocks.set(4, blockBytes);
        copyBlocks.set(5, blocks);
        copyBlocks.launch(this, gridFor(blocks * Math.min(blockBytes, 32) / 8), THREADS);
    }

    @Override
    public synchronized void fill(long dest, int width, long bits, long count) {
        boolean wide = bits == 0 && (dest | count * width) % Long.BYTES == 0;
        long elements = wide ? count * width / Long.BYTES : count;
        fill.set(0, dest);
        fill.set(1, wide ? Long.BYTES : width);
        fill.set(2, bits);
        fill.set(3, elements);
        fill.launch(this, gridFor(elements), THREADS);
    }

    private int gridFor(long threads) {
        return Math.clamp(Math.ceilDiv(threads, THREADS), 1, 8 * context.multiprocessors);
    }

    @Override
    public void follow(Gpu.Stream other) {
        CudaStream leader = (CudaStream) other;
        synchronized (leader) {
            if (!leader.closed) { // a closed one has finished, and its queue may be another PE's by now
                context.makeCurrent();
                check(Driver.cuEventRecord(leader.queue.followEvent(), leader.handle()), "cuEventRecord");
                check(Driver.cuStreamWaitEvent(handle(), leader.queue.followEvent(), 0), "cuStreamWaitEvent");
            }
        }
    }

    @Override
    public boolean isIdle() {
        context.makeCurrent();
        return Driver.isDone(Driver.cuStreamQuery(handle()), "work on the GPU");
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            context.returnQueue(queue);
        }
    }
}
