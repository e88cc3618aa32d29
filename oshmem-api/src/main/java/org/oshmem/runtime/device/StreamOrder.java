package org.oshmem.runtime.device;

import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Gpu;

/** Work that shares memory on the GPU, and so must run in the order of its calls whatever their streams. */
final class StreamOrder {
    private Gpu.@Nullable Stream last;

    /** Recorded work has no place in the order until it is launched. */
    synchronized void next(Gpu.Stream stream) {
        if (last != stream && !stream.isCapturing()) {
            if (last != null) {
                stream.follow(last);
            }
            last = stream;
        }
    }
}
