package org.oshmem.scoll.nccl;

import static java.util.Objects.requireNonNull;

import com.sun.jna.NativeLibrary;
import java.time.Duration;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuTeam;
import org.oshmem.spi.Waiter;

/**
 * A non-blocking NCCL communicator. NCCL does each call on a thread of its own while this class polls, so no thread of the
 * program is ever stuck inside NCCL, and a failed job can take the communicator away at any moment.
 */
final class Communicator implements GpuTeam.Resource {
    /** One call of NCCL, or one group of calls. */
    @FunctionalInterface
    interface Work {
        /** Returns NCCL's status. */
        int issue(long comm, long stream);
    }

    /** The status after an abort. It is none of NCCL's. */
    private static final int GONE = -1;

    /** A launch that takes longer than this is waiting for peers, and must not keep other streams from launching. */
    private static final long LAUNCH_NANOS = 2_000_000;

    /**
     * A peer's death shows in NCCL as an error here. The job's own news of it names the right PE, so it gets a start. That
     * news can take seconds, since the driver first has to take the dead process's context apart.
     */
    private static final long GRACE_NANOS = 3_000_000_000L;

    /** NCCL ends only once the graphs that use it are gone, and its other ranks on this host have ended too. */
    private static final long DESTROY_NANOS = 5_000_000_000L;

    /** Short, since the program sees the failure only afterwards. NCCL tells its kernels to end first of all. */
    private static final long ABORT_NANOS = 500_000_000;

    private final Waiter waiter;
    private final LongConsumer launcher = this::launch;

    /** Held during each call of NCCL, none of which blocks. It guards the handle and the buffer. */
    private final ReentrantLock lock = new ReentrantLock();

    private final int[] buffer = new int[1];
    private long handle;

    private Work work = (_, _) -> GONE;
    private int status;
    private Runnable onClose = () -> {};
    private volatile boolean isOpen;
    private volatile boolean isInGraphs;
    private volatile @Nullable String error;
    private volatile long errorNanos;
    private boolean hasBegun;
    private boolean isEnded;
    private @Nullable Thread ender;
    private volatile long endByNanos;

    Communicator(Waiter waiter) {
        this.waiter = waiter;
    }

    /** Starts to connect to the other members. {@link #isBusy} says when that has ended. */
    void startOpening(GpuTeam team, byte[] id) {
        Nccl.UniqueId unique = new Nccl.UniqueId();
        System.arraycopy(id, 0, unique.internal, 0, Nccl.UNIQUE_ID_BYTES);
        Gpu.Stream any = team.gpu().defaultStream();
        lock.lock();
        try {
            long[] made = new long[1];
            if (begin()) {
                // NCCL takes the GPU whose context is current.
                any.enqueueForeign(_ -> note(Nccl.ncclCommInitRankConfig(
                        made, team.group().nPes(), unique, team.group().myPe(), Nccl.nonBlockingConfig())));
            }
            handle = made[0];
        } finally {
            lock.unlock();
        }
        boolean _ = any.isIdle(); // lets the GPU see that nothing was enqueued after all
    }

    private synchronized boolean begin() {
        hasBegun = !isEnded;
        return hasBegun;
    }

    /** Says that all members have connected. */
    void markOpen(Runnable whenClosed) {
        onClose = whenClosed;
        isOpen = true;
    }

    boolean isOpen() {
        return isOpen;
    }

    /** Returns once NCCL has put the work on the stream. The first time that it needs a connection, it waits for peers. */
    void enqueue(Gpu.Stream stream, Work next) {
        if (!isInGraphs && stream.isCapturing()) {
            isInGraphs = true;
        }
        startEnqueuing(stream, next);
        if (status == Nccl.IN_PROGRESS) {
            for (long state = Waiter.START; (status = poll()) == Nccl.IN_PROGRESS; ) {
                state = waiter.idle(state, Waiter.ANY_PE);
            }
            stream.enqueueForeign(_ -> {}); // the GPU may have found the stream idle meanwhile
        }
        if (status != Nccl.SUCCESS) {
            for (long state = Waiter.START; System.nanoTime() - errorNanos < GRACE_NANOS; ) {
                state = waiter.idle(state, Waiter.ANY_PE);
            }
            throw new ShmemException(requireNonNull(error));
        }
    }

    /** Like {@link #enqueue}, but leaves it to the caller to ask {@link #isBusy} and {@link #error}. */
    void startEnqueuing(Gpu.Stream stream, Work next) {
        work = next;
        stream.enqueueForeign(launcher);
    }

    @SuppressWarnings("ThreadPriorityCheck") // NCCL's thread may need this core
    private void launch(long stream) {
        lock.lock();
        try {
            status = note(handle == 0 ? GONE : work.issue(handle, stream));
        } finally {
            lock.unlock();
        }
        for (long start = System.nanoTime(); status == Nccl.IN_PROGRESS && System.nanoTime() - start < LAUNCH_NANOS; ) {
            Thread.yield();
            status = poll();
        }
    }

    /** Whether NCCL is still at the last thing that was started. */
    boolean isBusy() {
        return error == null && poll() == Nccl.IN_PROGRESS;
    }

    /** The first error, or null. */
    @Nullable
    String error() {
        return error;
    }

    private int poll() {
        lock.lock();
        try {
            int asking = handle == 0 ? GONE : Nccl.ncclCommGetAsyncError(handle, buffer);
            return note(asking == Nccl.SUCCESS ? buffer[0] : asking);
        } finally {
            lock.unlock();
        }
    }

    private int note(int result) {
        if (result != Nccl.SUCCESS && result != Nccl.IN_PROGRESS && error == null) {
            errorNanos = System.nanoTime();
            error = result == GONE ? "NCCL has been aborted" : "NCCL failed: " + Nccl.describe(result);
        }
        return result;
    }

    @Override
    public @Nullable String fault() {
        if (isOpen && lock.tryLock()) {
            try {
                int _ = handle == 0 ? GONE : poll();
            } finally {
                lock.unlock();
            }
        }
        String known = error;
        return isOpen && known != null && System.nanoTime() - errorNanos >= GRACE_NANOS ? known : null;
    }

    @Override
    public boolean isInGraphs() {
        return isInGraphs;
    }

    @Override
    public void abort() {
        startEnding(true);
    }

    /** Both ways can block: freeing memory, for one, waits for the kernels of communicators that are yet to be aborted. */
    private synchronized @Nullable Thread startEnding(boolean aborts) {
        isEnded = true;
        if (hasBegun && ender == null) {
            endByNanos = System.nanoTime() + (aborts ? ABORT_NANOS : DESTROY_NANOS);
            ender = Thread.ofPlatform().name("oshmem-nccl-end").daemon().start(() -> end(aborts));
        }
        return ender;
    }

    private void end(boolean aborts) {
        long comm;
        lock.lock();
        try {
            comm = handle;
            handle = 0;
        } finally {
            lock.unlock();
        }
        if (comm != 0) {
            int _ = aborts ? Nccl.ncclCommAbort(comm) : Nccl.ncclCommDestroy(comm);
        }
    }

    @Override
    public void close() {
        boolean isSound = isOpen && error == null;
        isOpen = false;
        Thread thread = startEnding(!isSound);
        boolean wasInterrupted = Thread.interrupted();
        try {
            boolean _ = thread == null || thread.join(Duration.ofNanos(endByNanos - System.nanoTime()));
        } catch (InterruptedException _) {
            wasInterrupted = true;
        }
        if (thread != null && thread.isAlive()) {
            skipExitHandlers();
        }
        if (wasInterrupted) {
            Thread.currentThread().interrupt();
        }
        onClose.run();
        onClose = () -> {};
    }

    /**
     * NCCL's threads are still running, and would crash if the process's exit destroyed the CUDA runtime under them. The
     * handler that is registered last runs first, and this one ends the process with the status that it is given.
     */
    private static void skipExitHandlers() {
        NativeLibrary libc = NativeLibrary.getProcess();
        libc.getFunction("on_exit").invokeVoid(new Object[] {libc.getFunction("_exit"), null});
    }
}
