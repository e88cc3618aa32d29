package org.oshmem.spml.ucx;

import java.nio.ByteBuffer;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;
import org.oshmem.MemorySpace;
import org.oshmem.ShmemException;
import org.oshmem.spi.Job;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Transport;

/**
 * One PE's UCX transport, which owns its workers. Peers connect to the first one, the service worker. The first context
 * to communicate, normally the default one, shares it, so a PE that is waiting also serves its peers. Every other
 * context gets its own worker. Workers of closed contexts are reused, since peers keep an endpoint for each.
 */
final class UcxTransport implements Transport {
    /** How long a failed PE goes on sending, so that peers hear the reason before they lose the connection. */
    private static final long LINGER_NANOS = 300_000_000;

    private static final long FLUSH_TIMEOUT_NANOS = 1_000_000_000;

    private final Job job;
    private final MemorySpace space;
    private final UcxContext context;
    private final Worker service;
    private final byte[] address;
    private final List<Worker> workers = new CopyOnWriteArrayList<>();
    private final Deque<Worker> free = new ConcurrentLinkedDeque<>();
    private final ProgressThread progressThread;
    private List<byte[]> addresses = List.of();
    private final boolean nativePuts;
    private boolean nativeAtomics;
    private volatile boolean departing;
    private volatile boolean aborted;
    private boolean flushed;
    private boolean hasAbandonedWorker;
    private boolean stopped;

    UcxTransport(Job job, MemorySpace space, UcxContext context, boolean byNic, int timeoutSeconds) {
        this.space = space;
        this.nativePuts = byNic;
        this.job = job;
        this.context = context;
        try {
            this.nativeAtomics = byNic && space == MemorySpace.HOST && probeAtomics();
            this.service = new Worker(this, context, job.nPes(), false);
            workers.add(service);
            free.add(service);
            this.address = service.address();
            this.progressThread =
                    new ProgressThread(job, service, workers, new Heartbeat(this, job, service, timeoutSeconds));
        } catch (ShmemException e) {
            workers.forEach(Worker::close);
            closeContext();
            throw e;
        }
    }

    private boolean probeAtomics() {
        Worker probe = new Worker(this, context, job.nPes(), true);
        try {
            return NativeAtomics.areSupported(context, probe, job.myPe());
        } finally {
            end(probe, probe.flushAll(FLUSH_TIMEOUT_NANOS));
        }
    }

    private void end(Worker worker, boolean isFlushed) {
        if (isFlushed) {
            worker.close();
        } else {
            worker.abandon();
            hasAbandonedWorker = true;
        }
    }

    private void closeContext() {
        if (!hasAbandonedWorker) {
            context.close();
        }
    }

    boolean hasNativePuts() {
        return nativePuts;
    }

    @Override
    public boolean reaches(int pe) {
        return true;
    }

    @Override
    public byte[] address() {
        return ByteBuffer.allocate(address.length + 1)
                .put(address)
                .put((byte) (nativeAtomics ? 1 : 0))
                .array();
    }

    /**
     * Whether to use UCX's atomics. All PEs decide alike, since a NIC's atomics and a CPU's are not atomic with respect
     * to each other.
     */
    boolean hasNativeAtomics() {
        return nativeAtomics;
    }

    @Override
    public void connect(List<byte[]> all) {
        addresses = all;
        nativeAtomics = all.stream().allMatch(theirs -> theirs[theirs.length - 1] != 0);
        progressThread.start();
    }

    byte[] addressOf(int pe) {
        return addresses.get(pe);
    }

    @Override
    public boolean attachesOnDemand() {
        return true;
    }

    @Override
    public byte[] export(Region region) {
        // The segment over GPU memory is never dereferenced: active messages only ask for such a region's key.
        context.register(
                region.key(),
                space == MemorySpace.HOST ? region.segment() : Calls.MEMORY.asSlice(region.address(), region.size()));
        return new byte[0];
    }

    @Override
    public void attach(Region region, int pe, byte[] handle) {
        // Nothing to do: the remote key is fetched on first use.
    }

    @Override
    public void detach(Region region) {
        if (aborted || departing) {
            stop(); // a failed job's operations may still be using the region
        }
        workers.forEach(worker -> worker.ifOpen(() -> worker.forget(region.id())));
        // Unregister under the worker's lock, so that no active message is using the region meanwhile.
        service.ifOpen(() -> context.unregister(region.key()));
        context.unregister(region.key());
    }

    @Override
    public Spml openContext() {
        WorkerLease lease = new WorkerLease(this, job.waiter());
        return space == MemorySpace.HOST ? new UcxSpml(lease, job.myPe()) : new NicOperations(lease);
    }

    synchronized Worker takeWorker() {
        if (stopped) {
            throw whyClosed();
        }
        Worker worker = free.poll();
        if (worker == null) {
            worker = new Worker(this, context, job.nPes(), false);
            workers.add(worker);
        }
        return worker;
    }

    void returnWorker(Worker worker) {
        free.push(worker);
    }

    /** Polls a context's own worker, or the service worker if the context has none yet. */
    @SuppressWarnings("ReferenceEquality")
    int progress(@Nullable Worker own) {
        if (own != null && own != service) {
            return own.progress();
        }
        int events = service.progress();
        // A thread that is busy with large messages polls rarely, so one event is enough to count it as polling.
        service.polls += events == 0 ? 1 : ProgressThread.BUSY_POLLS;
        return events;
    }

    /** Fails the job, and returns the exception for the thread that found the peer gone. */
    JobFailedException lost(int pe, long status) {
        return job.fail(pe, reason(pe, context.ucp.describe(status)));
    }

    void noteLost(int pe, long status) {
        noteLost(pe, context.ucp.describe(status));
    }

    void noteLost(int pe, String why) {
        if (!departing) {
            job.fail(pe, reason(pe, why));
        }
    }

    private String reason(int pe, String why) {
        return "PE " + pe + " cannot be reached from PE " + job.myPe() + ": " + why;
    }

    void failHere(String problem) {
        job.fail(job.myPe(), "PE " + job.myPe() + " " + problem);
    }

    ShmemException whyClosed() {
        return new ShmemException("PE " + job.myPe() + " has left its job");
    }

    boolean isEnding() {
        return departing || aborted;
    }

    @Override
    public void expectDepartures() {
        departing = true;
        flushed = workers.stream().allMatch(worker -> worker.flushAll(10 * FLUSH_TIMEOUT_NANOS));
    }

    @Override
    public void abort() {
        aborted = true;
    }

    private synchronized void stop() {
        if (!stopped) {
            stopped = true;
            for (long start = System.nanoTime();
                    aborted && !addresses.isEmpty() && System.nanoTime() - start < LINGER_NANOS; ) {
                LockSupport.parkNanos(LINGER_NANOS / 10);
            }
            departing = true;
            progressThread.stop();
            workers.forEach(worker -> end(worker, flushed || worker.flushAll(FLUSH_TIMEOUT_NANOS)));
        }
    }

    @Override
    public void close() {
        stop();
        closeContext();
    }
}
