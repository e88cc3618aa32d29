package org.oshmem.spml.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;
import org.oshmem.ShmemException;
import org.oshmem.SignalOp;
import org.oshmem.device.Dim3;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.Region;
import org.oshmem.spi.Waiter;
import org.oshmem.spml.cuda.compile.KernelSource;
import org.oshmem.spml.cuda.stream.KernelWatch;

/**
 * The host's side of {@code transfer.cu}. It runs a transfer's self-test and its kernels, makes Java's one-sided calls
 * through it, and completes the operations that a user's kernel has left in flight.
 */
final class TransferPort extends CudaPort implements GpuKernels.Bridge {
    private static final long TEST_SECONDS = 5;

    /** What {@code self_test} writes if every check passed. Otherwise it writes the number of the line that failed. */
    private static final long PASSED = -1;

    private static final Dim3 ONE = new Dim3(1, 1, 1);

    // The kernel that makes Java's one-sided calls, and the codes in its arguments; see transfer.cu.
    private static final String MOVE = "oshmem_move";
    private static final int PLACE_SHIFT = 48;
    private static final int ATOMIC_SWAP = 1;
    private static final int ATOMIC_ADD = 3;

    private final boolean seesWritesInOrder;

    private Map<String, GpuKernels.Kernel> kernels = Map.of();

    /** What the transfer has reported through {@link #fail} since its test began. */
    private volatile @Nullable String defect;

    private volatile boolean isChosen;

    TransferPort(CudaGpu gpu) {
        super(gpu);
        this.seesWritesInOrder = ordersIncomingWrites();
    }

    @Override
    public void fail(String reason) {
        defect = reason;
        failTheJobIfDue();
    }

    /** Both {@link #fail} and {@link #use} write their field before they call this, so one of them sees both. */
    private void failTheJobIfDue() {
        String reason = defect;
        if (isChosen && reason != null) {
            int me = gpu.job.myPe();
            JobFailedException _ = gpu.job.fail(me, "the transfer of PE " + me + " has stopped: " + reason);
        }
    }

    @Override
    public boolean launch(String name, Gpu.Stream stream, long... arguments) {
        GpuKernels.Kernel kernel = kernels.get(name);
        if (kernel == null) {
            return false;
        }
        long[] all = new long[1 + arguments.length];
        all[0] = gpu.kernels().usersState.address();
        System.arraycopy(arguments, 0, all, 1, arguments.length);
        kernel.launch(stream, ONE, new Dim3(kernel.maxThreads(), 1, 1), 0, 0, all);
        return true;
    }

    @Override
    public void load(Map<String, String> headers) {
        String name = "transfer.cu";
        String source = KernelSource.builtIn(name).text();
        kernels = gpu.kernels()
                .load(gpu.kernels().compile(name, source, headers), List.of())
                .kernels();
    }

    /** The test has its own state and abort flag, so that a transfer that fails it does not fail the job. */
    @Override
    public @Nullable String test(long state, Region region) {
        defect = null; // that of the transfer which was tried before
        KernelWatch watch = new KernelWatch(gpu.context, gpu.job.myPe(), 0);
        onClose(watch::close);
        DeviceState own = gpu.newState(watch, _ -> false, true);
        onClose(own::close);
        own.setTransfer(state);
        own.add(region);
        MemorySegment verdict = pinned(Long.BYTES);
        Gpu.Stream stream = gpu.defaultStream();
        requireNonNull(kernels.get("self_test"))
                .launch(stream, ONE, ONE, 0, 0, new long[] {own.address(), verdict.address()});
        long start = System.nanoTime();
        try {
            for (long waited = Waiter.START;
                    !stream.isIdle();
                    waited = gpu.job.waiter().idle(waited, Waiter.ANY_PE)) {
                if (defect != null || System.nanoTime() - start > TimeUnit.SECONDS.toNanos(TEST_SECONDS)) {
                    watch.abort();
                }
            }
        } finally {
            watch.abort();
        }
        long line = verdict.get(JAVA_LONG, 0);
        String fault = watch.fault();
        fault = fault != null ? fault : defect;
        return line == PASSED && fault == null
                ? null
                : "its self-test "
                        + (fault != null
                                ? "found that " + fault
                                : line == 0
                                        ? "had no answer for " + TEST_SECONDS + " s"
                                        : "got a wrong result (transfer.cu:" + line + ")");
    }

    @Override
    public void use(long state) {
        gpu.kernels().usersState.setTransfer(state);
        isChosen = true;
        failTheJobIfDue();
    }

    @Override
    public void move(
            Gpu.Stream stream,
            boolean isPut,
            Region remote,
            long offset,
            long remoteStride,
            long local,
            long localStride,
            long blockBytes,
            long blocks,
            int pe) {
        if (blockBytes != 0 && blocks != 0) {
            launchOwn(
                    MOVE,
                    stream,
                    isPut ? 1 : 0,
                    pe,
                    place(remote, offset),
                    remoteStride,
                    local,
                    localStride,
                    blockBytes,
                    blocks,
                    0,
                    0,
                    0);
        }
    }

    @Override
    public void putSignal(
            Gpu.Stream stream,
            Region dest,
            long offset,
            long source,
            long bytes,
            Region signal,
            long signalOffset,
            long value,
            SignalOp op,
            int pe) {
        long signalOp = 1L + (op == SignalOp.ADD ? ATOMIC_ADD : ATOMIC_SWAP);
        launchOwn(
                MOVE,
                stream,
                1,
                pe,
                place(dest, offset),
                0,
                source,
                0,
                bytes,
                1,
                place(signal, signalOffset),
                signalOp,
                value);
    }

    private static long place(Region region, long offset) {
        return (long) region.id() << PLACE_SHIFT | offset;
    }

    @Override
    public void afterWait(Gpu.Stream stream) {
        if (!seesWritesInOrder) {
            launchOwn("oshmem_after_wait", stream);
        }
    }

    private void launchOwn(String name, Gpu.Stream stream, long... arguments) {
        if (!launch(name, stream, arguments)) {
            throw new ShmemException("transfer.cu has no kernel " + name);
        }
    }

    /**
     * Enqueues a quiet after a user's kernel. The end of the kernel then completes its puts, as it does between PEs
     * that map each other's memory.
     */
    void completeAfter(GpuKernels.Kernel launched, Gpu.Stream stream) {
        if (!kernels.containsValue(launched)) {
            requireNonNull(kernels.get("complete")).launch(stream, ONE, ONE, 0, 0, new long[] {
                gpu.kernels().usersState.address()
            });
        }
    }
}
