package org.oshmem.spml.cuda.stream;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Waiter;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.driver.Driver;

/**
 * A batch of stream memory operations: writes of 64-bit words and waits on them, which a stream does without a kernel.
 * While a stream waits this way, the GPU is free to run other processes. For one thread at a time.
 */
public final class StreamWords {
    /** Every awaited value is below this, so {@link StreamReleaser} can end any wait by writing it. */
    static final long LIMIT = 1L << 62;

    // The size of a CUstreamBatchMemOpParams and the offsets of its fields. Its flags stay 0, which means that a write
    // is ordered after the stream's earlier writes, and that a wait is for "at least".
    static final long OPERATION_BYTES = 48;
    static final long WORD = 8;
    static final long VALUE = 16;

    private static final int MAX_IN_A_CALL = 255;

    private final CudaContext context;
    private final StreamReleaser releaser;
    private final KernelWatch watch;
    private MemorySegment operations = MemorySegment.NULL;
    private int count;

    public StreamWords(CudaContext context, StreamReleaser releaser, KernelWatch watch) {
        this.context = context;
        this.releaser = releaser;
        this.watch = watch;
    }

    public void write(long address, long value) {
        add(Driver.CU_STREAM_MEM_OP_WRITE_VALUE_64, address, value);
    }

    /**
     * Adds a wait until a word in this PE's memory is at least {@code value}.
     *
     * @param pe the world PE that is to write the word, or {@link Waiter#ANY_PE}
     * @param watched whether the stream notes the wait in the {@link KernelWatch}; needed where the host has no other
     *     way to find out that the PE will never write the word
     */
    public void awaitAtLeast(long address, long value, int pe, boolean watched) {
        releaser.addWord(address);
        if (watched) {
            write(watch.address() + KernelWatch.STREAM_WAIT, pe + 2L);
        }
        add(Driver.CU_STREAM_MEM_OP_WAIT_VALUE_64, address, value);
        if (watched) {
            write(watch.address() + KernelWatch.STREAM_MOVED, 1);
            write(watch.address() + KernelWatch.STREAM_WAIT, 0);
        }
    }

    /** Adds a wait until the host has set a word of pinned memory, and the clearing of that word. */
    void takeFromHost(long address) {
        add(Driver.CU_STREAM_MEM_OP_WAIT_VALUE_64, address, 1);
        write(address, 0);
    }

    private void add(int operation, long address, long value) {
        long at = count++ * OPERATION_BYTES;
        if (at == operations.byteSize()) {
            operations = Arena.ofAuto()
                    .allocate(2 * at + 8 * OPERATION_BYTES, Long.BYTES)
                    .copyFrom(operations);
        }
        operations.set(JAVA_INT, at, operation);
        operations.set(JAVA_LONG, at + WORD, address);
        operations.set(JAVA_LONG, at + VALUE, value);
    }

    /** Enqueues the operations that have been added, and empties the batch. */
    public void enqueue(Gpu.Stream stream) {
        int all = count;
        count = 0;
        for (int done = 0; done < all; done += MAX_IN_A_CALL) {
            enqueue((CudaStream) stream, operations, done, Math.min(MAX_IN_A_CALL, all - done));
        }
    }

    private void enqueue(CudaStream stream, MemorySegment from, int first, int length) {
        long turn = stream.beginLaunch(false);
        try {
            submit(stream.handle(), from, first, length);
        } finally {
            stream.endLaunch(turn);
        }
        Recording graph = stream.recording();
        if (graph != null) {
            MemorySegment snapshot =
                    Arena.ofAuto().allocate(from.byteSize(), Long.BYTES).copyFrom(from);
            graph.add(later -> enqueue(later, snapshot, first, length));
        }
        stream.enqueued(length);
    }

    /** For the releaser, which enqueues only writes, on a queue that has no {@link CudaStream}. */
    void enqueue(CudaContext.Queue queue) {
        int all = count;
        count = 0;
        long turn = queue.turns().enter(false);
        try {
            for (int done = 0; done < all; done += MAX_IN_A_CALL) {
                submit(queue.stream(), operations, done, Math.min(MAX_IN_A_CALL, all - done));
            }
        } finally {
            queue.turns().leave(turn);
        }
    }

    private void submit(long queue, MemorySegment from, int first, int length) {
        context.makeCurrent();
        try {
            Driver.check(
                    Driver.cuStreamBatchMemOp_v2(queue, length, from.address() + first * OPERATION_BYTES, 0),
                    "cuStreamBatchMemOp");
        } finally {
            Reference.reachabilityFence(from);
        }
    }
}
