package org.oshmem.scoll.device.piped;

import org.oshmem.spi.Algorithm;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.Region;
import org.oshmem.spi.Waiter;

/**
 * Enqueues a collective, a step at a time. A step is a set of moves that run together. Both ends of a move name it with
 * the same arguments, and two members name the moves from one to the other in the same order.
 */
final class Steps {
    private final int me;
    private final GpuKernels.Pipes pipes;
    private final Waiter waiter;
    private long signature;

    Steps(int me, GpuKernels.Pipes pipes, Waiter waiter) {
        this.me = me;
        this.pipes = pipes;
        this.waiter = waiter;
    }

    /** Returns the algorithm that marks each call's messages as its own, so that different calls never match. */
    Algorithm signing(Algorithm algorithm) {
        return call -> {
            signature = call.signature();
            algorithm.run(call);
        };
    }

    /** Adds a move to the step, unless it is empty or its data are in place. */
    void move(int to, Region dest, long destOffset, int from, Region source, long sourceOffset, long bytes) {
        if (bytes == 0 || (to == from && dest == source && destOffset == sourceOffset)) {
            return;
        }
        if (from == me) {
            pipes.add(true, to, dest, destOffset, source, sourceOffset, bytes, signature);
        }
        if (to == me) {
            pipes.add(false, from, dest, destOffset, source, sourceOffset, bytes, signature);
        }
    }

    /** Adds a message with no data, which tells {@code to} that the stream of {@code from} has got this far. */
    void signal(int to, int from, Region any) {
        pipes.add(from == me, from == me ? to : from, any, 0, any, 0, 0, signature);
    }

    /** Enqueues the step. */
    void run(Gpu.Stream stream) {
        for (long state = Waiter.START; !stream.hasRoom(); ) {
            state = waiter.idle(state, Waiter.ANY_PE);
        }
        pipes.launch(stream);
    }
}
