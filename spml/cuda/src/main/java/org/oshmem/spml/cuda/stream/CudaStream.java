package org.oshmem.spml.cuda.stream;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.oshmem.spml.cuda.driver.Driver.check;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.oshmem.Cmp;
import org.oshmem.SignalOp;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Region;
import org.oshmem.spi.Waiter;
import org.oshmem.spml.cuda.driver.BuiltIns;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.driver.Driver;
import org.oshmem.spml.cuda.driver.GraphGate;
import org.oshmem.spml.cuda.driver.LaunchTurns;
import org.oshmem.spml.cuda.memory.PeerMemory;

/** A CUDA stream: one from the context's pool, or another library's that has been wrapped. */
public final class CudaStream implements Gpu.Stream {
    /** What signals need. A stream asks at each use, since the first stream is made before the PEs know each other's GPUs. */
    public interface SignalSupport {
        /** The address of the {@code State} of {@code oshmem_state.cuh}, for the library's own kernels. */
        long state();

        /** Whether peers are to be waited for with {@link #streamWords}, and not in kernels. The same on all PEs. */
        boolean waitsInStreams();

        /** Makes an empty batch of writes and waits. */
        StreamWords streamWords();
    }

    /**
     * A launch into a full queue blocks inside the driver, where a failed job cannot interrupt it. So an event is
     * recorded after every so many launches, and {@link #hasRoom} is false until the event before the last has passed.
     */
    private static final int BATCH = 64;

    private static final int THREADS = 256;

    /** Gives each warp of {@code copy_blocks} one chunk of a large block. */
    private static final long COPY_BYTES_PER_THREAD = 128;

    /** Up to this size, the kernel that sets a signal also copies the data, which saves a launch. */
    private static final long SMALL_PUT_BYTES = 32 << 10;

    private final CudaContext context;
    private final CudaContext.Queue queue;
    private final BuiltIns builtIns;
    private final PeerMemory peers;
    private final StreamReleaser releaser;
    private final Waiter waiter;
    private final SignalSupport signals;
    private final KernelLauncher launcher;
    private final GraphGate.StreamActivity activity;
    private final MemorySegment captureStatus = Arena.ofAuto().allocate(JAVA_INT);
    private @Nullable StreamWords words;
    private int launchesSinceEvent;

    private boolean even;
    private long previousEvent;
    private volatile @Nullable Recording recording;
    private boolean mayWait = true;
    private boolean closed;

    public CudaStream(
            CudaContext context,
            CudaContext.Queue queue,
            BuiltIns builtIns,
            PeerMemory peers,
            StreamReleaser releaser,
            Waiter waiter,
            SignalSupport signals) {
        this.context = context;
        this.queue = queue;
        this.builtIns = builtIns;
        this.peers = peers;
        this.releaser = releaser;
        this.waiter = waiter;
        this.signals = signals;
        this.launcher = new KernelLauncher(context, 7);
        this.activity = context.graphs.new StreamActivity();
        releaser.add(this);
    }

    @Override
    public long handle() {
        return queue.stream();
    }

    /**
     * Null unless the library is capturing this stream. Whoever enqueues work must then add it to the recording too.
     */
    @Nullable
    public Recording recording() {
        return recording;
    }

    /** Call this before giving the driver work that may wait for a peer, and activity the result to {@link #endLaunch}. */
    public long beginLaunch(boolean isKernel) {
        if (recording == null && mayWait) {
            activity.begin();
        }
        return takeTurn(isKernel);
    }

    /** Call this before giving the driver work that waits for no peer, and activity the result to {@link #endTurn}. */
    long takeTurn(boolean isKernel) {
        Recording graph = recording;
        if (graph == null) {
            return queue.turns().enter(isKernel);
        }
        if (isKernel) {
            graph.noteKernel();
        }
        return LaunchTurns.NO_TURN;
    }

    void endTurn(long turn) {
        queue.turns().leave(turn);
    }

    public void endLaunch(long turn) {
        endTurn(turn);
        if (recording == null && mayWait) {
            activity.end();
        }
    }

    /** Declares, before the first use, that no work here waits for a peer, so it need not keep the graph gate shut. */
    public void neverWaitsForPeers() {
        mayWait = false;
    }

    public void awaitRoom() {
        for (long state = Waiter.START; !hasRoom(); ) {
            state = waiter.idle(state, Waiter.ANY_PE);
        }
    }

    /** Notes that work has been enqueued that takes as much room in the driver's queue as so many launches. */
    public synchronized void enqueued(int weight) {
        Recording graph = recording;
        if (graph != null) {
            graph.addWeight(weight);
        } else if ((launchesSinceEvent += weight) >= BATCH && !isCapturing()) {
            launchesSinceEvent = 0;
            even = !even;
            check(Driver.cuEventRecord(even ? queue.evenEvent() : queue.oddEvent(), handle()), "cuEventRecord");
            previousEvent = even ? queue.oddEvent() : queue.evenEvent();
        }
    }

    @Override
    public synchronized boolean hasRoom() {
        if (previousEvent != 0 && !isCapturing()) {
            long turn = queue.turns().enterToAsk();
            int status = Driver.cuEventQuery(previousEvent);
            endTurn(turn);
            if (!Driver.isDone(status, "work on the GPU")) {
                return false;
            }
            previousEvent = 0;
        }
        return true;
    }

    /** Either address may also be pinned host memory. */
    @Override
    public void copy(long dest, long source, long bytes) {
        if (bytes > 0) {
            context.makeCurrent();
            long turn = takeTurn(false);
            try {
                check(Driver.cuMemcpyAsync(dest, source, bytes, handle()), "cuMemcpyAsync");
            } finally {
                endTurn(turn);
            }
            Recording graph = recording;
            if (graph != null) {
                graph.add(stream -> stream.copy(dest, source, bytes));
            }
            enqueued(1);
        }
    }

    private synchronized void launch(long function, int blocks, int threads, long... fields) {
        for (int i = 0; i < fields.length; i++) {
            launcher.set(i, fields[i]);
        }
        launcher.launch(function, this, blocks, threads);
    }

    /** Either address may also be pinned host memory. */
    @Override
    public void copyStrided(long dest, long destStride, long source, long sourceStride, long blockBytes, long blocks) {
        if (blocks == 1 || (destStride == blockBytes && sourceStride == blockBytes)) {
            copy(dest, source, blocks * blockBytes);
            return;
        }
        int grid =
                gridFor(Math.max(blocks * Math.min(blockBytes, 32) / 8, blocks * blockBytes / COPY_BYTES_PER_THREAD));
        synchronized (this) { // not through launch(), whose array a loop of collectives would allocate each time
            launcher.set(0, dest);
            launcher.set(1, destStride);
            launcher.set(2, source);
            launcher.set(3, sourceStride);
            launcher.set(4, blockBytes);
            launcher.set(5, blocks);
            launcher.launch(builtIns.copyBlocks(), this, grid, THREADS);
        }
    }

    @Override
    public void fill(long dest, int width, long bits, long count) {
        boolean wide = bits == 0 && (dest | count * width) % Long.BYTES == 0;
        long elements = wide ? count * width / Long.BYTES : count;
        launch(builtIns.fill(), gridFor(elements), THREADS, dest, wide ? Long.BYTES : width, bits, elements);
    }

    private int gridFor(long threads) {
        return Math.clamp(Math.ceilDiv(threads, THREADS), 1, 8 * context.multiprocessors);
    }

    @Override
    public void put(Region dest, long offset, long source, long bytes, int pe) {
        copy(peers.address(dest, pe) + offset, source, bytes);
    }

    @Override
    public void get(long dest, Region source, long offset, long bytes, int pe) {
        copy(dest, peers.address(source, pe) + offset, bytes);
    }

    @Override
    public void putSignal(
            Region dest,
            long offset,
            long source,
            long bytes,
            Region signal,
            long signalOffset,
            long value,
            SignalOp op,
            int pe) {
        long inKernel = bytes <= SMALL_PUT_BYTES ? bytes : 0;
        put(dest, offset, source, bytes - inKernel, pe);
        launch(
                builtIns.putSignal(),
                1,
                THREADS,
                signals.state(),
                peers.address(dest, pe) + offset,
                source,
                inKernel,
                peers.address(signal, pe) + signalOffset,
                value,
                op == SignalOp.ADD ? 1 : 0);
    }

    @Override
    public synchronized void awaitSignal(long address, Cmp cmp, long value) {
        // A stream can only wait until a word is at least some value. Where the condition implies that, the stream
        // waits first, so that the kernel after it normally finds the condition met and does not spin.
        if (signals.waitsInStreams()
                && (cmp == Cmp.EQ || cmp == Cmp.GE || cmp == Cmp.GT)
                && value >= 0
                && value < StreamWords.LIMIT) {
            words().awaitAtLeast(address, cmp == Cmp.GT ? value + 1 : value, Waiter.ANY_PE, true);
            words().enqueue(this);
        }
        int comparison = switch (cmp) {
            case EQ -> 0;
            case NE -> 1;
            case GT, GT_UNSIGNED -> 2;
            case GE, GE_UNSIGNED -> 3;
            case LT, LT_UNSIGNED -> 4;
            case LE, LE_UNSIGNED -> 5;
        };
        boolean isUnsigned = cmp.compareTo(Cmp.GT_UNSIGNED) >= 0;
        launch(builtIns.awaitSignal(), 1, 1, signals.state(), address, comparison, isUnsigned ? 1 : 0, value);
    }

    private StreamWords words() {
        if (words == null) {
            words = signals.streamWords();
        }
        return words;
    }

    @Override
    public synchronized void writeWord(long address, long value) {
        words().write(address, value);
        words().enqueue(this);
    }

    @Override
    public synchronized void takeWord(long address) {
        words().takeFromHost(address);
        words().enqueue(this);
    }

    @Override
    public void enqueueForeign(LongConsumer work) {
        context.makeCurrent();
        long turn = beginLaunch(true);
        try {
            work.accept(handle());
        } finally {
            endLaunch(turn);
        }
        enqueued(1);
    }

    @Override
    public void follow(Gpu.Stream other) {
        CudaStream leader = (CudaStream) other;
        synchronized (leader) {
            // A closed stream has finished, and its queue may be another PE's by now. An event recorded on a stream
            // that is being captured would become part of its graph.
            if (!leader.closed && !leader.isCapturing()) {
                check(Driver.cuEventRecord(leader.queue.followEvent(), leader.handle()), "cuEventRecord");
                check(Driver.cuStreamWaitEvent(handle(), leader.queue.followEvent(), 0), "cuStreamWaitEvent");
            }
        }
    }

    @Override
    public boolean isIdle() {
        context.makeCurrent();
        long mark = activity.mark();
        long turn = queue.turns().enterToAsk();
        int status = Driver.cuStreamQuery(handle());
        endTurn(turn);
        boolean isIdle = Driver.isDone(status, "work on the GPU");
        if (isIdle) {
            activity.wasIdleAfter(mark);
        }
        return isIdle;
    }

    @Override
    public synchronized boolean isCapturing() {
        context.makeCurrent();
        // A sticky error of the CUDA context is ignored here. The next call reports it as a failure of the work.
        return Driver.cuStreamIsCapturing(handle(), captureStatus.address()) == Driver.CUDA_SUCCESS
                && captureStatus.get(JAVA_INT, 0) != Driver.CU_STREAM_CAPTURE_STATUS_NONE;
    }

    @Override
    public CudaGraph capture(Runnable work) {
        context.makeCurrent();
        // A stricter capture mode would forbid calls that other PEs, or this PE's other streams, must make meanwhile.
        check(Driver.cuStreamBeginCapture_v2(handle(), Driver.CU_STREAM_CAPTURE_MODE_RELAXED), "cuStreamBeginCapture");
        long[] captured = new long[1];
        int status;
        Recording steps = new Recording();
        recording = steps;
        try {
            try {
                work.run();
            } finally {
                recording = null;
                context.makeCurrent();
                status = Driver.cuStreamEndCapture(handle(), captured);
            }
            check(status, "cuStreamEndCapture");
            CudaGraph graph = new CudaGraph(context, captured[0], steps);
            graph.prepare(this);
            captured[0] = 0;
            return graph;
        } finally {
            if (captured[0] != 0) {
                check(Driver.cuGraphDestroy(captured[0]), "cuGraphDestroy");
            }
        }
    }

    @Override
    public void close() {
        releaser.remove(this);
        synchronized (this) {
            if (!closed) {
                closed = true;
                activity.leave();
                context.returnQueue(queue);
            }
        }
    }
}
