package org.oshmem.spml.cuda.stream;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;
import org.oshmem.spi.Region;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.driver.Driver;

/**
 * Drains a failed job's streams before the memory that they use is freed. A waiting kernel polls the abort flag and
 * ends by itself, but a stream that waits on a word goes on only when the word is written. So after a failure, a thread
 * keeps writing every word on which a stream has ever waited.
 */
public final class StreamReleaser {
    private static final long PAUSE_NANOS = 200_000;
    private static final long GIVE_UP_NANOS = 5_000_000_000L;

    private final CudaContext context;
    private final Set<CudaStream> streams = ConcurrentHashMap.newKeySet();
    private final Set<Long> words = ConcurrentHashMap.newKeySet();
    private CudaContext.@Nullable Queue queue;
    private @Nullable StreamWords writes;
    private volatile boolean aborted;
    private boolean gaveUp;

    public StreamReleaser(CudaContext context) {
        this.context = context;
    }

    /** Reserves a queue for those writes now, since there may be none left when the job fails. */
    public synchronized void prepare(StreamWords ownWrites) {
        queue = context.borrowQueue();
        writes = ownWrites;
    }

    void add(CudaStream stream) {
        streams.add(stream);
    }

    void addWord(long address) {
        words.add(address);
    }

    public synchronized void start() {
        if (!aborted && queue != null) {
            Thread.ofPlatform().name("oshmem-stream-releaser").daemon().start(() -> {
                while (releaseOnce()) {
                    LockSupport.parkNanos(PAUSE_NANOS);
                }
            });
        }
        aborted = true;
    }

    private synchronized boolean releaseOnce() {
        if (queue == null || writes == null) {
            return false;
        }
        try {
            if (!isBusy(queue.stream()) && streams.stream().anyMatch(stream -> isBusy(stream.handle()))) {
                for (long word : words) {
                    writes.write(word, StreamWords.LIMIT);
                }
                writes.enqueue(queue);
            }
            return true;
        } catch (ShmemException _) {
            return false; // an error has destroyed the CUDA context, and its streams with it
        }
    }

    private boolean isBusy(long stream) {
        context.makeCurrent();
        return Driver.cuStreamQuery(stream) == Driver.CUDA_ERROR_NOT_READY;
    }

    /**
     * After a failure, waits for the stream to drain. It gives up in the end, since a user's kernel may spin for ever.
     */
    private void awaitDrained(long stream) {
        long start = System.nanoTime();
        while (aborted && !gaveUp && isBusy(stream)) {
            LockSupport.parkNanos(PAUSE_NANOS);
            gaveUp = System.nanoTime() - start > GIVE_UP_NANOS;
        }
    }

    /** Call this before a stream is closed. */
    void remove(CudaStream stream) {
        if (streams.contains(stream)) {
            awaitDrained(stream.handle());
            synchronized (this) {
                streams.remove(stream);
            }
        }
    }

    /** Call this before a region is detached, so that no stream still uses it and no word in it is written later. */
    public void forget(Region region) {
        streams.forEach(stream -> awaitDrained(stream.handle()));
        synchronized (this) {
            words.removeIf(word -> word >= region.address() && word < region.address() + region.size());
            if (queue != null) {
                awaitDrained(queue.stream());
            }
        }
    }

    public synchronized void close() {
        if (queue != null) {
            awaitDrained(queue.stream());
            context.returnQueue(queue);
            queue = null;
        }
    }
}
