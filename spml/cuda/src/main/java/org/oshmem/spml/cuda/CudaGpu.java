package org.oshmem.spml.cuda;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.ShmemException;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Job;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;

/** One PE's use of a GPU: it owns the memory, the streams and the kernels. */
public final class CudaGpu implements Gpu {
    /** The values of the component's parameters. */
    record Options(String waitIn, int patienceSeconds, int pipeSlots, String kernelPeers) {}

    final CudaContext context;
    final Job job;
    final Options options;
    final KernelCache cache;
    final BuiltIns builtIns;
    final DevicePool pool;
    final PeerMemory peers;
    final KernelWatch watch;
    final HostTransfers transfers;
    final StreamReleaser releaser;

    private final CudaStream defaultStream;
    private final Deque<Runnable> closers = new ArrayDeque<>();
    private volatile @Nullable CudaKernels kernels;

    CudaGpu(CudaContext context, Job job, Options options, KernelCache cache) {
        this.context = context;
        this.job = job;
        this.options = options;
        this.cache = cache;
        this.builtIns = BuiltIns.load(context, cache);
        this.pool = new DevicePool(context);
        this.peers = new PeerMemory(job, context);
        this.releaser = new StreamReleaser(context);
        try {
            closers.push(pool::close);
            this.defaultStream = new CudaStream(this, context.borrowQueue());
            closers.push(defaultStream::close);
            this.watch = new KernelWatch(context, job.myPe(), options.patienceSeconds());
            closers.push(watch::close);
            this.transfers = new HostTransfers(context, defaultStream, job.waiter(), peers);
            closers.push(transfers::release);
        } catch (ShmemException e) {
            close();
            throw e;
        }
    }

    /** Compiles if need be, and loads. Not while any PE's kernel waits for this PE: loading waits for kernels. */
    public long function(KernelSource source, String name) {
        return context.function(source, name, cache);
    }

    /** For kernels whose parameter has at most so many fields. */
    public Launcher launcher(int fields) {
        return new Launcher(context, fields);
    }

    /** Makes a batch of writes and waits for a stream. */
    public StreamWords streamWords() {
        return new StreamWords(context, releaser, watch);
    }

    /** The address of the {@code State} of {@code oshmem_state.cuh}, for the library's own kernels. */
    public long state() {
        return kernels().state.address();
    }

    /** Whether peers are to be waited for with {@link #streamWords}, and not in kernels. The same on all PEs. */
    public boolean waitsInStreams() {
        return kernels().waitsInStreams;
    }

    /** The most blocks of a launch that may wait: PEs that are early then leave whole multiprocessors to the last. */
    public int waitingBlocks() {
        return Math.max(1, context.multiprocessors / kernels().sharers);
    }

    @Override
    public String name() {
        return context.name;
    }

    @Override
    public int ordinal() {
        return context.ordinal;
    }

    @Override
    public long context() {
        return context.handle;
    }

    @Override
    public Gpu.Stream defaultStream() {
        return defaultStream;
    }

    @Override
    public Gpu.Stream createStream() {
        return new CudaStream(this, context.borrowQueue());
    }

    @Override
    public Gpu.Stream wrapStream(long handle) {
        return new CudaStream(this, context.wrapQueue(handle));
    }

    @Override
    public @Nullable String whyNotMemory(long address, long bytes) {
        return context.whyNotMemory(address, bytes);
    }

    @Override
    public void copyStrided(
            Memory dest,
            long destOffset,
            long destStride,
            Memory source,
            long sourceOffset,
            long sourceStride,
            long blockBytes,
            long blocks) {
        if (dest.space() == MemorySpace.DEVICE) {
            transfers.transfer(
                    true,
                    dest.address() + destOffset,
                    destStride,
                    source,
                    sourceOffset,
                    sourceStride,
                    blockBytes,
                    blocks);
        } else {
            transfers.transfer(
                    false,
                    source.address() + sourceOffset,
                    sourceStride,
                    dest,
                    destOffset,
                    destStride,
                    blockBytes,
                    blocks);
        }
    }

    @Override
    @SuppressWarnings("exports") // others see only the interface
    public CudaKernels kernels() {
        CudaKernels known = kernels;
        return known != null ? known : openKernels();
    }

    private synchronized CudaKernels openKernels() {
        CudaKernels known = kernels;
        if (known == null) {
            known = new CudaKernels(this, peers.placement());
            kernels = known;
            closers.push(known::close);
        }
        return known;
    }

    DevicePool.Piece allocateZeroed(long bytes) {
        DevicePool.Piece piece = pool.allocate(bytes);
        try {
            transfers.zero(piece);
        } catch (RuntimeException e) {
            piece.close();
            throw e;
        }
        return piece;
    }

    void detach(Region region) {
        releaser.forget(region);
        CudaKernels known = kernels;
        if (known != null) {
            known.forget(region);
        }
        peers.detach(region);
    }

    void abort() {
        watch.abort();
        releaser.start();
    }

    /** Each step runs, even after an error that has ended the context. */
    synchronized void close() {
        closers.push(releaser::close);
        ShmemException first = null;
        for (Runnable closer = closers.poll(); closer != null; closer = closers.poll()) {
            try {
                closer.run();
            } catch (ShmemException e) {
                first = first == null ? e : first;
            }
        }
        if (first != null) {
            throw first;
        }
    }
}
