package org.oshmem.spml.cuda.stream;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.Segments;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.memory.PinnedMemory;

/**
 * The host's side of the {@code Watch} in {@code oshmem_state.cuh}: pinned memory that holds the abort flag, which
 * waiting kernels poll, and the words in which kernels and streams report faults and long waits.
 */
public final class KernelWatch {
    static final long ABORT = 0;
    static final long STUCK = 8;
    static final long FAULT = 16;
    static final long DETAILS = 24;

    // Two words after the struct, which streams write. The first is the PE that a stream waits for plus 2, so that
    // ANY_PE is 1 and 0 means no wait. The second is set whenever a stream gets past a wait.
    static final long STREAM_WAIT = 64;
    static final long STREAM_MOVED = 72;

    static final long BYTES = 128;

    /**
     * How long a kernel's report that collective calls differ is held back. The host may find the same mismatch
     * meanwhile, and its message is better, since it names both calls.
     */
    private static final long DIAGNOSIS_NANOS = 1_500_000_000;

    private record Wait(int pe, boolean isOverdue) implements GpuKernels.Stuck {}

    private final MemorySegment words;
    private final Runnable free;
    private final LongSupplier clock;
    private final int myPe;
    private final long patienceMillis;
    private long mismatchSeenAt;
    private long streamMovedAt;

    public KernelWatch(CudaContext context, int myPe, int patienceSeconds) {
        this(new PinnedMemory(context, BYTES), myPe, patienceSeconds);
    }

    private KernelWatch(PinnedMemory memory, int myPe, int patienceSeconds) {
        this(memory.segment, memory::close, myPe, patienceSeconds, System::nanoTime);
    }

    KernelWatch(MemorySegment words, Runnable free, int myPe, int patienceSeconds, LongSupplier nanoClock) {
        this.words = words.fill((byte) 0);
        this.free = free;
        this.clock = nanoClock;
        this.streamMovedAt = nanoClock.getAsLong();
        this.myPe = myPe;
        this.patienceMillis = patienceSeconds == 0 ? Long.MAX_VALUE : 1000L * patienceSeconds;
    }

    public long address() {
        return words.address();
    }

    public synchronized void abort() {
        if (words.scope().isAlive()) {
            Segments.setRelease(words, ABORT, 1); // publishes no data; pairs with the load in is_aborted
        }
    }

    @Nullable
    public String fault() {
        long fault = Segments.getAcquire(words, FAULT); // pairs with the fence in report, which publishes the details
        if (fault == 0 || (fault == KernelFault.CALLS_DIFFER && isMismatchHeldBack())) {
            return null;
        }
        return KernelFault.describe(
                myPe, fault, words.asSlice(DETAILS, 3L * Long.BYTES).toArray(JAVA_LONG));
    }

    private synchronized boolean isMismatchHeldBack() {
        mismatchSeenAt = mismatchSeenAt == 0 ? clock.getAsLong() : mismatchSeenAt;
        return clock.getAsLong() - mismatchSeenAt < DIAGNOSIS_NANOS;
    }

    /**
     * A wait that has gone on since the last call, or null. It clears the reports that it reads, so the next call sees
     * only new ones. A kernel that is still waiting repeats its report.
     */
    public GpuKernels.@Nullable Stuck stuck() {
        long kernel = getAndClear(STUCK);
        // The acquire pairs with the stream's write in StreamWords.awaitAtLeast, which sets STREAM_MOVED before it
        // clears this word.
        long stream = Segments.getAcquire(words, STREAM_WAIT);
        long now = clock.getAsLong();
        if (getAndClear(STREAM_MOVED) != 0 || stream == 0) {
            streamMovedAt = now;
        }
        if (kernel != 0) {
            return new Wait((int) kernel - 2, kernel >>> 32 >= patienceMillis);
        }
        return streamMovedAt == now
                ? null
                : new Wait((int) stream - 2, (now - streamMovedAt) / 1_000_000 >= patienceMillis);
    }

    private long getAndClear(long offset) {
        return Segments.atomic(AtomicOp.SWAP, words, offset, Long.BYTES, 0, 0);
    }

    public synchronized void close() {
        free.run();
    }
}
