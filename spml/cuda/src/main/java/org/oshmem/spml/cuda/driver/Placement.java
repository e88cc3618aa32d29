package org.oshmem.spml.cuda.driver;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** Which GPUs the PEs of this host use: one entry in {@code gpus} for each PE, and {@code mine} for this PE. */
public record Placement(List<UUID> gpus, UUID mine, boolean isOneJvm) {
    /** The number of PEs on this PE's GPU, itself included. */
    public int sharers() {
        return Math.max(1, Collections.frequency(gpus, mine));
    }

    public boolean hasManyGpus() {
        return sharers() < gpus.size();
    }

    /**
     * Whether some GPU is shared by processes. It runs the kernels of one process at a time, so a kernel that waits for
     * another process wastes its whole time slice.
     */
    boolean isTimeSliced() {
        return !isOneJvm && Set.copyOf(gpus).size() < gpus.size();
    }

    /** Whether streams wait for peers in place of kernels, given the value of {@code spml_cuda_wait}. */
    public boolean waitsInStreams(String setting) {
        return setting.equals("auto") ? isTimeSliced() : setting.equals("stream");
    }
}
