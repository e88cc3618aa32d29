package org.oshmem.transfer.proxy;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuPort;
import org.oshmem.spi.Segments;

/**
 * The host's end of {@code oshmem_proxy_serve}, a kernel that runs commands far faster than copies do. It is launched
 * when there is work, and exits by itself when idle. Users' kernels may leave it no room on the GPU, so it is given
 * work only once it has reported that it is running.
 */
final class ServingKernel {
    /** How long to wait for the kernel to start: several times what a launch takes if the GPU has room. */
    private static final long START_NANOS = 60_000;

    // A launch that came too late to be given work is followed by a pause, which doubles with each such launch. Where
    // processes take turns on the GPU, each of them has cost the others a turn.
    private static final long MIN_PAUSE_NANOS = 500_000;
    private static final long MAX_PAUSE_NANOS = 32_000_000;

    // The offsets in a ProxyDesk, the words through which host and kernel talk. The host writes only the first.
    private static final long OFFERED = 0;
    private static final long DONE = Segments.FLAG_SPACING;
    private static final long STARTED = DONE + Long.BYTES;
    private static final long LEFT = STARTED + Long.BYTES;
    private static final int COUNT_BITS = 16;

    private final GpuPort gpu;
    private final Gpu.@Nullable Stream stream;
    private final MemorySegment control;
    private long launches;
    private long launchedAt;
    private long pause;
    private long offers;
    private boolean hasOffered;

    /** With no stream, it never takes work. */
    ServingKernel(GpuPort gpu, Gpu.@Nullable Stream stream) {
        this.gpu = gpu;
        this.stream = stream;
        this.control = gpu.pinned(2L * Segments.FLAG_SPACING);
    }

    /** Hands the commands to the kernel, launching it if need be. Returns false if it is not running in time. */
    boolean offer(Commands commands) {
        if (stream == null || (read(LEFT) == launches && !launch(stream, commands))) {
            return false;
        }
        while (read(STARTED) != launches) {
            if (System.nanoTime() - launchedAt > START_NANOS) {
                return false;
            }
            Thread.onSpinWait();
        }
        // Publishes the commands and their data; pairs with the acquire in await_offer.
        Segments.setRelease(control, OFFERED, ++offers << COUNT_BITS | commands.count());
        hasOffered = true;
        pause = 0;
        return true;
    }

    private boolean launch(Gpu.Stream on, Commands commands) {
        if ((pause != 0 && System.nanoTime() - launchedAt < pause)
                || !gpu.launch("oshmem_proxy_serve", on, control.address(), commands.address(), launches + 1, offers)) {
            return false;
        }
        launches++;
        launchedAt = System.nanoTime();
        pause = Math.clamp(2 * pause, MIN_PAUSE_NANOS, MAX_PAUSE_NANOS);
        return true;
    }

    /** The kernel's stream, unless work enqueued there now would have to wait for the kernel. */
    Gpu.@Nullable Stream freeStream() {
        return read(LEFT) == launches ? stream : null;
    }

    boolean isWorking() {
        return read(LEFT) != launches && read(DONE) != offers;
    }

    /**
     * Whether the kernel has run the commands last offered; true once for each offer. Ask only when it is not working.
     * It may have exited without seeing the offer, and the commands must then be run again.
     */
    boolean collect() {
        boolean hasRun = hasOffered && read(DONE) == offers;
        hasOffered = false;
        return hasRun;
    }

    /** The acquire pairs with the fence that {@code oshmem_proxy_serve} makes before it writes DONE or LEFT. */
    private long read(long word) {
        return Segments.getAcquire(control, word);
    }
}
