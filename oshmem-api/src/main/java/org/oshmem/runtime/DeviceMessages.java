package org.oshmem.runtime;

import org.oshmem.spi.GpuKernels;

/** A team's pipes on the GPU, and the order of their launches. */
record DeviceMessages(GpuKernels.Pipes pipes, StreamOrder order) {
    DeviceMessages(GpuKernels.Pipes pipes) {
        this(pipes, new StreamOrder());
    }
}
