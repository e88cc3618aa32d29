package org.oshmem.runtime.device;

import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Gpu;

/**
 * Orders work that shares memory on the GPU, such as the collectives of one team. That work must run in the order of
 * its calls, even if they name different streams.
 */
final class StreamOrder {
    private Gpu.@Nullable Stream last;

    /**
     * Makes that stream wait for the one that was used before, if they differ. A stream that is being captured is left
     * out, because its work takes its place in the order only when the graph is launched.
     */
    synchronized void next(Gpu.Stream stream) {
        if (last != stream && !stream.isCapturing()) {
            if (last != null) {
                stream.follow(last);
            }
            last = stream;
        }
    }
}
