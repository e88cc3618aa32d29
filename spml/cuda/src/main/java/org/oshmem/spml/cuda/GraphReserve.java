package org.oshmem.spml.cuda;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.oshmem.ShmemException;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Job;
import org.oshmem.spi.Waiter;

/**
 * Room for a context's graphs. When more are alive than ever before, the driver grows a pool, and that waits for every
 * running kernel: for ever, if one waits for the PE that is making the graph. So the pool is grown once, at the start.
 */
final class GraphReserve {
    static final int MAX_OPEN = 256;

    /** A graph that is closed keeps its place until its launches have run. */
    private static final int RESERVED = 2 * MAX_OPEN;

    private final AtomicInteger open = new AtomicInteger();
    private boolean grown;

    /** No PE's kernel is running yet. */
    synchronized void grow(CudaStream stream, Waiter waiter) {
        if (grown) {
            return;
        }
        List<Gpu.Graph> graphs = new ArrayList<>();
        try {
            while (graphs.size() < RESERVED) {
                graphs.add(stream.record(() -> IntStream.range(0, 2).forEach(_ -> stream.fill(0, Long.BYTES, 0, 0))));
                graphs.getLast().launch(stream);
            }
            for (long state = Waiter.START; !stream.isIdle(); ) {
                state = waiter.idle(state, Waiter.ANY_PE);
            }
        } finally {
            graphs.forEach(Gpu.Graph::close);
        }
        grown = true;
    }

    /** Only PEs that share a context can hang this way. */
    void checkRoom(Job job) {
        if (job.isOneJvm() && job.nPes() > 1 && open.get() >= MAX_OPEN) {
            throw new ShmemException("capture: " + MAX_OPEN
                    + " graphs are open on this GPU, which is the most for PEs that are threads; close some");
        }
    }

    void count(int change) {
        open.addAndGet(change);
    }
}
