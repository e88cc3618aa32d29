package org.oshmem.spml.cuda;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.UUID;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.ShmemException;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Job;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spml.cuda.compile.KernelCache;
import org.oshmem.spml.cuda.compile.KernelSource;
import org.oshmem.spml.cuda.driver.BuiltIns;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.memory.DevicePool;
import org.oshmem.spml.cuda.memory.PeerMemory;
import org.oshmem.spml.cuda.memory.PeerTable;
import org.oshmem.spml.cuda.memory.Pretence;
import org.oshmem.spml.cuda.stream.CudaStream;
import org.oshmem.spml.cuda.stream.HostCopies;
import org.oshmem.spml.cuda.stream.KernelLauncher;
import org.oshmem.spml.cuda.stream.KernelWatch;
import org.oshmem.spml.cuda.stream.StreamReleaser;
import org.oshmem.spml.cuda.stream.StreamWords;

/** One PE's use of a GPU. It assembles the PE's memory, streams and kernels, and closes them in reverse order. */
public final class CudaGpu implements Gpu, CudaStream.SignalSupport {
    /** The values of the component's parameters. */
    record Options(
            String waitIn,
            int patienceSeconds,
            int pipeSlots,
            int maxBlocks,
            long stagingBytes,
            String kernelPeers,
            Pretence pretence,
            HostCopies.Options copies) {}

    final CudaContext context;
    final Job job;
    final Options options;
    final KernelCache cache;
    final BuiltIns builtIns;
    final DevicePool pool;
    final PeerMemory peers;
    final KernelWatch watch;
    final HostCopies copies;
    final StreamReleaser releaser;

    private final CudaStream defaultStream;
    private final Deque<Runnable> cleanups = new ArrayDeque<>();
    private volatile @Nullable CudaKernels kernels;

    CudaGpu(CudaContext context, Job job, Options options, KernelCache cache) {
        this.context = context;
        this.job = job;
        this.options = options;
        this.cache = cache;
        this.pool = new DevicePool(context);
        this.releaser = new StreamReleaser(context);
        try {
            cleanups.push(cache::close);
            this.builtIns = new BuiltIns(context, cache);
            cleanups.push(pool::close);
            DevicePool.Piece sample = pool.allocate(Long.BYTES);
            cleanups.push(sample::close);
            this.peers = new PeerMemory(job, context, new PeerTable(job, context, options.pretence(), sample));
            this.defaultStream = newStream(context.borrowQueue());
            cleanups.push(defaultStream::close);
            this.watch = new KernelWatch(context, job.myPe(), options.patienceSeconds());
            cleanups.push(watch::close);
            this.copies = new HostCopies(context, defaultStream, job.waiter(), peers, options.copies());
            cleanups.push(copies::release);
        } catch (ShmemException e) {
            close();
            throw e;
        }
    }

    private CudaStream newStream(CudaContext.Queue queue) {
        return new CudaStream(context, queue, builtIns, peers, releaser, job.waiter(), this);
    }

    /**
     * Returns one of the library's own kernels, compiling and loading it if need be. Loading waits for all running
     * kernels, so this must not be called while some PE's kernel is waiting for this PE.
     */
    public long function(KernelSource source, String name) {
        return context.function(source, name, cache);
    }

    /** Identifies the GPU of a world PE. */
    public UUID gpuOf(int pe) {
        return peers.table.seatOf(pe).gpu();
    }

    /** Makes a launcher for kernels whose one parameter has at most so many 64-bit fields. */
    public KernelLauncher launcher(int fields) {
        return new KernelLauncher(context, fields);
    }

    @Override
    public StreamWords streamWords() {
        return new StreamWords(context, releaser, watch);
    }

    @Override
    public long state() {
        return kernels().state.address();
    }

    @Override
    public boolean waitsInStreams() {
        return kernels().waitsInStreams;
    }

    /** The user's limit on the grid of a collective or a group of messages; {@link Integer#MAX_VALUE} if there is none. */
    public int maxBlocks() {
        return options.maxBlocks();
    }

    /** See {@link GpuShare#waitingBlocks}. */
    public int waitingBlocks() {
        return kernels().share.waitingBlocks();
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
    public long stagingBytes() {
        return options.stagingBytes();
    }

    @Override
    public Gpu.Stream defaultStream() {
        return defaultStream;
    }

    @Override
    public Gpu.Stream createStream() {
        return newStream(context.borrowQueue());
    }

    @Override
    public Gpu.Stream wrapStream(long handle) {
        return newStream(context.wrapQueue(handle));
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
            copies.transfer(
                    true,
                    dest.address() + destOffset,
                    destStride,
                    source,
                    sourceOffset,
                    sourceStride,
                    blockBytes,
                    blocks);
        } else {
            copies.transfer(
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
            known = new CudaKernels(this, peers.table);
            kernels = known;
            cleanups.push(known::close);
        }
        return known;
    }

    DevicePool.Piece allocateZeroed(long bytes) {
        return copies.zeroed(pool.allocate(bytes));
    }

    /** See {@link DeviceState}'s constructor for the parameters. */
    DeviceState newState(KernelWatch reportsTo, IntPredicate maps, boolean hasTransfer) {
        return new DeviceState(job, pool, peers, copies, reportsTo, maps, hasTransfer);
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
        peers.abort();
        watch.abort();
        releaser.start();
    }

    /** Runs every clean-up, even after an error that has destroyed the CUDA context, and throws the first failure. */
    synchronized void close() {
        cleanups.push(releaser::close);
        ShmemException first = null;
        for (Runnable cleanup = cleanups.poll(); cleanup != null; cleanup = cleanups.poll()) {
            try {
                cleanup.run();
            } catch (ShmemException e) {
                first = first == null ? e : first;
            }
        }
        if (first != null) {
            throw first;
        }
    }
}
