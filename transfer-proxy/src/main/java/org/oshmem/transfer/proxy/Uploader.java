package org.oshmem.transfer.proxy;

import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuPort;

/**
 * Enqueues copies from the host to the GPU so that they run while another process has its turn on the GPU. The copy
 * engines do not take turns. But the driver gives a small plain copy to the engine that runs kernels, where it would
 * wait some 2 ms for the very kernel that is waiting for it.
 */
final class Uploader implements UploadCut.Parts {
    /** From this size on, driver 580 uses a copy engine by itself. */
    private static final long LARGE_BYTES = 32 << 10;

    private final Cuda cuda;
    private final Gpu.Stream stream;
    private final long sink;
    private boolean hasBegun;
    private long dest;
    private long source;

    Uploader(Cuda cuda, GpuPort gpu, Gpu.Stream stream) {
        this.cuda = cuda;
        this.stream = stream;
        this.sink = gpu.pinned(1).address();
    }

    /** Call this before each series of copies that are enqueued without a pause. */
    void newSeries() {
        hasBegun = false;
    }

    /** The source must hold its data now, and keep them until the copy has finished. */
    void copy(long to, long from, long bytes) {
        if (bytes >= LARGE_BYTES || !Cuda.hasUploads()) {
            stream.copy(to, from, bytes);
            return;
        }
        if (!hasBegun) {
            // A stream stores a word through the engine that it used last, and a copy from the GPU always takes a copy
            // engine. An idle stream must also get its hardware queue in a call of Gpu.Stream, which keeps it unshared.
            stream.copy(sink, to, 1);
            hasBegun = true;
        }
        dest = to;
        source = from;
        UploadCut.cut(to, bytes, this);
    }

    @Override
    public void word(long offset, long width) {
        cuda.uploadWord(stream, dest + offset, source + offset, width);
    }

    @Override
    public void rows(long offset, long width, long pitch, long count) {
        cuda.uploadRows(stream, dest + offset, source + offset, width, pitch, count);
    }

    @Override
    public void uncut(long bytes) {
        stream.copy(dest, source, bytes);
    }
}
