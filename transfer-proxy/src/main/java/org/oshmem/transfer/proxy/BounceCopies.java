package org.oshmem.transfer.proxy;

import java.util.Arrays;
import org.oshmem.spi.Gpu;

/**
 * The copies between {@link Bounces} and the GPU, which run while the proxy does other work. Each is made for one of
 * this PE's buffers, and is followed by that buffer's event. So the proxy sees each copy end while the next ones are
 * already enqueued. Uploads run in order.
 */
final class BounceCopies {
    private static final int BUFFERS = Layout.OWN_BOUNCES + Layout.SERVING_BOUNCES;

    private final Gpu.Stream stream;
    private final Uploader uploader;
    private final ServingKernel kernel;
    private final long[] events = new long[BUFFERS];
    private final boolean[] isRunning = new boolean[BUFFERS];

    /** @param stream the uploader's */
    BounceCopies(Cuda cuda, Gpu.Stream stream, Uploader uploader, ServingKernel kernel) {
        this.stream = stream;
        this.uploader = uploader;
        this.kernel = kernel;
        Arrays.setAll(events, _ -> cuda.createEvent());
    }

    void upload(int buffer, long onGpu, long onHost, long bytes) {
        uploader.newSeries();
        uploader.copy(onGpu, onHost, bytes);
        markEnd(stream, buffer);
    }

    /** It takes the serving kernel's stream while that is free, so that data can cross the bus both ways at once. */
    void download(int buffer, long onHost, long onGpu, long bytes) {
        Gpu.Stream spare = kernel.freeStream();
        Gpu.Stream used = spare != null ? spare : stream;
        used.copy(onHost, onGpu, bytes);
        markEnd(used, buffer);
    }

    private void markEnd(Gpu.Stream used, int buffer) {
        Cuda.record(events[buffer], used);
        isRunning[buffer] = true;
    }

    /** Whether the last copy for that buffer has finished. */
    boolean isDone(int buffer) {
        isRunning[buffer] = isRunning[buffer] && !Cuda.hasPassed(events[buffer]);
        return !isRunning[buffer];
    }
}
