package org.oshmem.spml.cuda.stream;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.Segments;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.memory.PinnedMemory;

/** The host's side of the {@code Watch} in {@code oshmem_state.cuh}: the abort flag, and what kernels report. */
public final class KernelWatch {
    static final long ABORT = 0;
    static final long STUCK = 8;
    static final long FAULT = 16;
    static final long DETAILS = 24;

    // After the struct, for streams: whom one waits for, plus 2; and whether any has passed a wait.
    static final long STREAM_WAIT = 64;
    static final long STREAM_MOVED = 72;

    /** How long the host gets to find calls that differ by itself, since it can then name both. */
    private static final long DIAGNOSIS_NANOS = 1_500_000_000;

    private record Wait(int pe, boolean isOverdue) implements GpuKernels.Stuck {}

    private final PinnedMemory memory;
    private final MemorySegment words;
    private final int myPe;
    private final long patienceMillis;
    private long differingSince;
    private long streamMovedAt = System.nanoTime();

    public KernelWatch(CudaContext context, int myPe, int patienceSeconds) {
        this.memory = new PinnedMemory(context, 128);
        this.words = memory.segment.fill((byte) 0);
        this.myPe = myPe;
        this.patienceMillis = patienceSeconds == 0 ? Long.MAX_VALUE : 1000L * patienceSeconds;
    }

    public long address() {
        return words.address();
    }

    public synchronized void abort() {
        if (words.scope().isAlive()) {
            Segments.setRelease(words, ABORT, 1); // publishes nothing; kernels only poll it
        }
    }

    @Nullable
    public String fault() {
        long fault = Segments.getAcquire(words, FAULT); // pairs with the fence in the kernel's report
        if (fault == 0 || (fault == KernelFault.CALLS_DIFFER && isBeingDiagnosed())) {
            return null;
        }
        return KernelFault.describe(
                myPe, fault, words.asSlice(DETAILS, 3L * Long.BYTES).toArray(JAVA_LONG));
    }

    private synchronized boolean isBeingDiagnosed() {
        differingSince = differingSince == 0 ? System.nanoTime() : differingSince;
        return System.nanoTime() - differingSince < DIAGNOSIS_NANOS;
    }

    /** Clears the reports, so that the next is news. One that is lost meanwhile comes again. */
    public GpuKernels.@Nullable Stuck stuck() {
        long kernel = take(STUCK);
        long stream =
                Segments.getAcquire(words, STREAM_WAIT); // pairs with the stream's write, which follows STREAM_MOVED
        long now = System.nanoTime();
        if (take(STREAM_MOVED) != 0 || stream == 0) {
            streamMovedAt = now;
        }
        if (kernel != 0) {
            return new Wait((int) kernel - 2, kernel >>> 32 >= patienceMillis);
        }
        return streamMovedAt == now
                ? null
                : new Wait((int) stream - 2, (now - streamMovedAt) / 1_000_000 >= patienceMillis);
    }

    private long take(long offset) {
        return Segments.atomic(AtomicOp.SWAP, words, offset, Long.BYTES, 0, 0);
    }

    public synchronized void close() {
        memory.close();
    }
}
