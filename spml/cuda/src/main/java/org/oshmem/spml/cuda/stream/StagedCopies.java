package org.oshmem.spml.cuda.stream;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.driver.CudaEvent;
import org.oshmem.spml.cuda.memory.PinnedMemory;

/**
 * Copies between the GPU and host memory that it cannot reach, such as a Java array, through a pinned buffer. In a long
 * copy the buffer is a ring, so that the CPUs work on some chunks while the GPU works on others. Each copy is complete
 * when it returns. For one thread at a time.
 */
final class StagedCopies {
    private static final int SLOTS = 16;
    private static final long SLOT_BYTES = 512 << 10;
    private static final long STAGE_BYTES = SLOTS * SLOT_BYTES;

    /** A smaller chunk would cost more in calls of the driver than it gains. */
    private static final long MIN_CHUNK_BYTES = 128 << 10;

    private final CudaStream stream;
    private final Waiter waiter;
    private final PinnedMemory stage;
    private final CudaEvent[] events = new CudaEvent[SLOTS];
    private final ChunkCopiers copiers;

    /** Whether a copy has thrown, and may have left the GPU at work on the buffer. */
    private boolean wasCutShort;

    StagedCopies(CudaContext context, CudaStream stream, Waiter waiter, int helpers) {
        this.stream = stream;
        this.waiter = waiter;
        this.stage = new PinnedMemory(context, STAGE_BYTES);
        Arrays.setAll(events, _ -> new CudaEvent(context));
        this.copiers = new ChunkCopiers(stage.segment, SLOTS, helpers);
    }

    /** See {@link HostCopies#transfer}. */
    void transfer(
            boolean isPut,
            long remote,
            long remoteStride,
            MemorySegment local,
            long offset,
            long localStride,
            long blockBytes,
            long blocks) {
        if (wasCutShort) {
            HostCopies.finish(stream, waiter);
            wasCutShort = false;
        }
        if (blockBytes > STAGE_BYTES || (blocks == 1 && blockBytes >= 2 * MIN_CHUNK_BYTES)) {
            for (long block = 0; block < blocks; block++) {
                inChunks(isPut, remote + block * remoteStride, local, offset + block * localStride, blockBytes);
            }
            return;
        }
        long batch = STAGE_BYTES / blockBytes, staged = stage.segment.address();
        for (long block = 0; block < blocks; block += batch) {
            long count = Math.min(batch, blocks - block);
            long onGpu = remote + block * remoteStride, onHost = offset + block * localStride;
            if (isPut) {
                Segments.copyStrided(stage.segment, 0, blockBytes, local, onHost, localStride, blockBytes, count);
                stream.copyStrided(onGpu, remoteStride, staged, blockBytes, blockBytes, count);
                HostCopies.finish(stream, waiter);
            } else {
                stream.copyStrided(staged, blockBytes, onGpu, remoteStride, blockBytes, count);
                HostCopies.finish(stream, waiter);
                Segments.copyStrided(local, onHost, localStride, stage.segment, 0, blockBytes, blockBytes, count);
            }
        }
    }

    /** In a put the CPUs have each chunk first, and the GPU second. In a get it is the other way round. */
    private void inChunks(boolean isPut, long remote, MemorySegment local, long offset, long bytes) {
        long chunkBytes = Math.clamp((bytes / SLOTS) & -4096, MIN_CHUNK_BYTES, SLOT_BYTES);
        long chunks = Math.ceilDiv(bytes, chunkBytes);
        long enqueued = 0, gpuDone = 0, cpuDone = 0;
        copiers.begin(isPut, local, offset, bytes, chunkBytes);
        try {
            for (long state = Waiter.START; gpuDone < chunks || cpuDone < chunks; ) {
                long before = enqueued + gpuDone + cpuDone;
                while (cpuDone < chunks && copiers.isCopied(cpuDone)) {
                    cpuDone++;
                }
                for (long ready = Math.min(chunks, isPut ? cpuDone : cpuDone + SLOTS); enqueued < ready; enqueued++) {
                    int slot = (int) (enqueued % SLOTS);
                    long at = enqueued * chunkBytes, staged = stage.segment.address() + slot * SLOT_BYTES;
                    stream.copy(
                            isPut ? remote + at : staged,
                            isPut ? staged : remote + at,
                            Math.min(chunkBytes, bytes - at));
                    events[slot].record(stream.handle());
                }
                while (gpuDone < enqueued && events[(int) (gpuDone % SLOTS)].hasPassed()) {
                    gpuDone++;
                }
                copiers.allow(Math.min(chunks, isPut ? gpuDone + SLOTS : gpuDone));
                boolean hasAdvanced = copiers.copyOne() || enqueued + gpuDone + cpuDone != before;
                state = hasAdvanced ? Waiter.START : waiter.idle(state, Waiter.ANY_PE);
            }
        } finally {
            wasCutShort = gpuDone < enqueued;
            copiers.end();
        }
    }

    void close() {
        copiers.close();
        stage.close();
        for (CudaEvent event : events) {
            event.destroy();
        }
    }
}
