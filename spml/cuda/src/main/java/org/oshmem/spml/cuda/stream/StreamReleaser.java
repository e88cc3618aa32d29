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
 * Empties a failed job's streams, before anything that they use is freed. A kernel sees the abort flag by itself, but
 * a stream that waits on a word goes on only when that is written: a thread here keeps writing all such words.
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

    /** Takes a queue now, since there may be none left when the job fails. */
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
            return false; // the context has ended, and its streams with it
        }
    }

    private boolean isBusy(long stream) {
        context.makeCurrent();
        return Driver.cuStreamQuery(stream) == Driver.CUDA_ERROR_NOT_READY;
    }

    /** Bounded, because a user's kernel may spin on a word of its own. */
    private void awaitAborted(long stream) {
        long start = System.nanoTime();
        while (aborted && !gaveUp && isBusy(stream)) {
            LockSupport.parkNanos(PAUSE_NANOS);
            gaveUp = System.nanoTime() - start > GIVE_UP_NANOS;
        }
    }

    /** Before a stream is closed. */
    void remove(CudaStream stream) {
        if (streams.contains(stream)) {
            awaitAborted(stream.handle());
            synchronized (this) {
                streams.remove(stream);
            }
        }
    }

    /** Before a region is detached. */
    public void forget(Region region) {
        streams.forEach(stream -> awaitAborted(stream.handle()));
        synchronized (this) {
            words.removeIf(word -> word >= region.address() && word < region.address() + region.size());
            if (queue != null) {
                awaitAborted(queue.stream());
            }
        }
    }

    public synchronized void close() {
        if (queue != null) {
            awaitAborted(queue.stream());
            context.returnQueue(queue);
            queue = null;
        }
    }
}
