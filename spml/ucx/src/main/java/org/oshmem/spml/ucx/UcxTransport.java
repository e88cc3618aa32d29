package org.oshmem.spml.ucx;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;
import org.oshmem.MemorySpace;
import org.oshmem.ShmemException;
import org.oshmem.spi.Job;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Transport;
import org.oshmem.spi.Waiter;

/** One PE's UCX transport for one memory space. It owns the workers, and the regions' registrations. */
final class UcxTransport implements Transport {
    /** How long a failed PE goes on sending, so that peers hear the reason before they lose the connection. */
    private static final long LINGER_NANOS = 300_000_000;

    private static final long FLUSH_TIMEOUT_NANOS = 1_000_000_000;

    private final Job job;
    private final MemorySpace space;
    private final UcxContext context;
    final WorkerPool pool;
    private final byte[] address;
    private final Set<OperationQueue> queues = ConcurrentHashMap.newKeySet();
    private final ProgressThread progressThread;
    private List<byte[]> addresses = List.of();
    private final boolean nativePuts;
    private boolean nativeAtomics;
    private volatile boolean departing;
    private volatile boolean aborted;
    /** The job's failure, if an operation caused it after its caller had returned. */
    private volatile @Nullable JobFailedException lostOperation;

    private boolean flushed;
    private boolean hasAbandonedWorker;
    private boolean stopped;

    UcxTransport(Job job, MemorySpace space, UcxContext context, boolean byNic, int maxWorkers, int timeoutSeconds) {
        this.space = space;
        this.nativePuts = byNic;
        this.job = job;
        this.context = context;
        List<Worker> made = List.of();
        try {
            this.nativeAtomics = byNic && space == MemorySpace.HOST && probeAtomics();
            this.pool = new WorkerPool(() -> new Worker(this, context, job.nPes(), false), maxWorkers);
            made = pool.all();
            this.address = pool.service.address();
            this.progressThread = new ProgressThread(job, pool, new Heartbeat(this, job, pool.service, timeoutSeconds));
        } catch (ShmemException e) {
            made.forEach(Worker::close);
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

    /** Throws if UCX may no longer be given the address of a region, or a key for it. Call it under a worker's lock. */
    void checkAttached(@Nullable Region region) {
        if (region != null) {
            Registered registered = context.find(region.key());
            if (registered == null || !registered.isOpen()) {
                throw new IllegalStateException("PE " + job.myPe() + " has freed the memory of this call");
            }
        }
    }

    /**
     * Returns only once no operation of this PE can touch the region, here or on a peer. The runtime has completed the
     * program's operations, but another of its threads may have started more since.
     */
    @Override
    public void detach(Region region) {
        Registered registered = context.find(region.key());
        if (aborted || departing || (registered != null && !drain(registered))) {
            stop(); // a failed job's operations may never end
        }
        pool.all().forEach(worker -> worker.ifOpen(() -> worker.forget(region.id())));
        // Unregister under the worker's lock, so that no active message is using the region meanwhile.
        pool.service.ifOpen(() -> context.unregister(region.key()));
        context.unregister(region.key());
    }

    /** Returns false if the job failed first. The program's next call reports that. */
    private boolean drain(Registered region) {
        region.close();
        try {
            queues.forEach(OperationQueue::quiet);
            pool.service.ifOpen(() -> {}); // an answer that saw the region open has been counted after this
            for (long state = Waiter.START; region.isLent(); ) {
                state = job.waiter().idle(state, Waiter.ANY_PE);
            }
            return true;
        } catch (ShmemException | IllegalStateException _) {
            return false;
        }
    }

    @Override
    public Spml openContext() {
        OperationQueue queue = new OperationQueue(this, pool, job.waiter(), job.nPes());
        queues.add(queue);
        return space == MemorySpace.HOST ? new UcxSpml(this, queue, job.myPe()) : new NicOperations(queue);
    }

    /** Returns false if the context was closed before. */
    boolean forget(OperationQueue queue) {
        return queues.remove(queue);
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
        return "PE " + pe + " cannot be reached from PE " + job.myPe() + ": " + why
                + Descriptors.ofThisProcess().advice();
    }

    /** It does not throw, so a callback may call it, where an exception would end the JVM. */
    void failBecauseOf(Throwable thrown) {
        job.failBecauseOf(thrown);
    }

    /** Fails the job for an operation whose caller has returned, and so cannot be told. */
    void failUnawaited(int pe, RuntimeException error) {
        if (!departing) {
            lostOperation = job.fail(
                    job.myPe(),
                    "PE " + job.myPe() + " could not finish a non-blocking call on PE " + pe
                            + "; its memory must not be freed before the next quiet (" + error + ")");
        }
    }

    /** A quiet that did not have to wait would otherwise not notice that failure. */
    void checkNothingLost() {
        JobFailedException failure = lostOperation;
        if (failure != null) {
            throw job.fail(failure.pe(), String.valueOf(failure.getMessage()));
        }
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
        flushed = pool.all().stream().allMatch(worker -> worker.flushAll(10 * FLUSH_TIMEOUT_NANOS));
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
            pool.stopGrowing();
            pool.all().forEach(worker -> end(worker, flushed || worker.flushAll(FLUSH_TIMEOUT_NANOS)));
        }
    }

    @Override
    public void close() {
        stop();
        closeContext();
    }
}
