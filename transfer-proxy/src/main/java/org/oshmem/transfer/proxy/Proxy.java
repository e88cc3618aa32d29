package org.oshmem.transfer.proxy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuPort;
import org.oshmem.spi.Region;
import org.oshmem.spi.Transfer;
import org.oshmem.spi.TransferContext;

/** A PE's proxy: one thread that polls its lanes and its server. It allocates nothing, and sleeps when idle. */
final class Proxy implements Transfer {
    private static final long HEADER_BYTES = 5 * Long.BYTES;

    /** {@code ProxyState::TAKES_BULK}. */
    private static final long TAKES_BULK = 1L << 63;

    private static final long SPIN_NANOS = 20_000;
    private static final long YIELD_NANOS = 1_000_000;
    private static final long MAX_SLEEP_NANOS = 500_000;
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);

    private final TransferContext context;
    private final Layout layout;
    private final Regions regions = new Regions();
    private final Cuda cuda = new Cuda();
    private final Gpu.Stream stream;
    private final Gpu.@Nullable Stream kernelStream;
    private @Nullable Thread thread;
    private volatile boolean closed;

    Proxy(TransferContext context, Layout layout, boolean usesKernel) {
        this.context = context;
        this.layout = layout;
        this.stream = context.gpu().createStream();
        this.kernelStream = usesKernel ? spareStream(context.gpu()) : null;
    }

    private static Gpu.@Nullable Stream spareStream(GpuPort gpu) {
        try {
            return gpu.createStream();
        } catch (ShmemException _) {
            return null; // no hardware queue is left, so the Copier does all the work
        }
    }

    @Override
    public long hostBytes() {
        return layout.hostBytes();
    }

    @Override
    public long connect(List<byte[]> addresses, Region host) {
        GpuPort gpu = context.gpu();
        Outboxes outboxes = new Outboxes(layout, context, host);
        Bounces bounces = new Bounces(layout, context, host);
        Uploader uploader = new Uploader(cuda, gpu, stream);
        ServingKernel kernel = new ServingKernel(gpu, kernelStream);
        BounceCopies copies = new BounceCopies(cuda, stream, uploader, kernel);
        BulkServer bulk = new BulkServer(layout, context, host, bounces, copies);
        Server server = new Server(layout, context, host, regions, new Copier(context, stream, uploader), kernel, bulk);
        Lane[] lanes = new Lane[layout.lanes()];
        long state = gpu.allocate(HEADER_BYTES + lanes.length * Lane.DEVICE_BYTES);
        gpu.write(state, 0, lanes.length, layout.slots(), layout.chunkBytes(), TAKES_BULK);
        Places places = new Places(cuda, state);
        for (int i = 0; i < lanes.length; i++) {
            lanes[i] = new Lane(
                    layout, i, gpu, outboxes, regions, places, new BulkSender(layout, places, bounces, copies));
            gpu.write(state + HEADER_BYTES + i * Lane.DEVICE_BYTES, lanes[i].pointers());
        }
        int me = context.job().myPe();
        thread = context.startThread("oshmem-proxy-" + me, () -> {
            try {
                var _ = stream.isIdle(); // makes the GPU's context this thread's
                run(lanes, server);
            } catch (RuntimeException | Error e) {
                if (!closed) {
                    var _ = context.job().fail(me, "the proxy of PE " + me + " has stopped: " + e);
                }
            }
        });
        return state;
    }

    @SuppressWarnings("ThreadPriorityCheck") // yielding is for speed; nothing relies on it
    private void run(Lane[] lanes, Server server) {
        for (long workedAt = System.nanoTime(); !closed && !context.job().hasFailed(); ) {
            boolean worked = server.step();
            boolean isWaiting = server.isWaiting();
            for (Lane lane : lanes) {
                worked |= lane.step();
                isWaiting |= lane.isWaiting();
            }
            if (Thread.interrupted()) {
                throw new ShmemException("it was interrupted");
            }
            long now = System.nanoTime();
            workedAt = context.spml().progress() != 0 || worked ? now : workedAt;
            long idle = now - workedAt;
            if (idle > (isWaiting ? 10 : 1) * YIELD_NANOS) {
                LockSupport.parkNanos(Math.min(idle / 16, MAX_SLEEP_NANOS));
            } else if (idle > SPIN_NANOS) {
                Thread.yield();
            }
        }
    }

    @Override
    public byte[] export(Region region) {
        regions.add(region);
        return new byte[0];
    }

    @Override
    public void detach(Region region) {
        regions.remove(region);
    }

    @Override
    public void close() {
        closed = true;
        boolean wasInterrupted = Thread.interrupted();
        try {
            if (thread != null) {
                thread.join(CLOSE_TIMEOUT);
            }
        } catch (InterruptedException e) {
            wasInterrupted = true;
        } finally {
            closeOnceIdle(stream);
            if (kernelStream != null) {
                closeOnceIdle(kernelStream);
            }
            if (thread == null || !thread.isAlive()) {
                cuda.destroyEvents();
            }
        }
        if (wasInterrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** The last copy must have ended, and the serving kernel have exited by itself, before their memory is freed. */
    private static void closeOnceIdle(Gpu.Stream used) {
        try (used) {
            for (long start = System.nanoTime();
                    !used.isIdle() && System.nanoTime() - start < CLOSE_TIMEOUT.toNanos(); ) {
                LockSupport.parkNanos(SPIN_NANOS);
            }
        } catch (ShmemException _) {
            // An error has destroyed the CUDA context, and the work with it.
        }
    }
}
