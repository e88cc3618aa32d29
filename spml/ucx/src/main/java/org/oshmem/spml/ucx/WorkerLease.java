package org.oshmem.spml.ucx;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Waiter;

/**
 * A context's hold on a worker, which it takes from the transport on first use. Callers must unlock the worker before
 * they wait, so that other threads can poll it.
 */
final class WorkerLease {
    /** The most operations in flight before a sender waits, which bounds the memory used for buffers. */
    static final int MAX_UNFINISHED = 32;

    final UcxTransport transport;
    final Waiter waiter;

    private volatile @Nullable Worker worker;

    WorkerLease(UcxTransport transport, Waiter waiter) {
        this.transport = transport;
        this.waiter = waiter;
    }

    boolean isUnused() {
        return worker == null;
    }

    Worker lock() {
        Worker mine = worker;
        if (mine == null) {
            mine = takeWorker();
        }
        mine.lock();
        return mine;
    }

    private synchronized Worker takeWorker() {
        Worker mine = worker;
        if (mine == null) {
            mine = transport.takeWorker();
            worker = mine;
        }
        return mine;
    }

    /** Sends a request to the peer's CPU, and waits for the answer. */
    byte[] ask(int pe, Function<Requests, MemorySegment> request) {
        AtomicReference<byte @Nullable []> answer = new AtomicReference<>();
        Worker mine = lock();
        try {
            mine.requests.ask(pe, request.apply(mine.requests), 0, data -> answer.set(data.toArray(JAVA_BYTE)));
        } finally {
            mine.unlock();
        }
        for (long state = Waiter.START; answer.get() == null; ) {
            state = waiter.idle(state, pe);
        }
        return requireNonNull(answer.get());
    }

    int progress() {
        return transport.progress(worker);
    }

    synchronized void close() {
        Worker mine = worker;
        if (mine != null) {
            worker = null;
            transport.returnWorker(mine);
        }
    }
}
