package org.oshmem.spml.cuda;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** Which GPU each PE has. */
record Placement(List<UUID> gpus, UUID mine, boolean isOneJvm) {
    /** The PEs on this PE's GPU. */
    int sharers() {
        return Math.max(1, Collections.frequency(gpus, mine));
    }

    boolean hasManyGpus() {
        return sharers() < gpus.size();
    }

    /** Whether some GPU is shared by processes. It runs one at a time, so a kernel that waits for another wastes its turn. */
    boolean isTimeSliced() {
        return !isOneJvm && Set.copyOf(gpus).size() < gpus.size();
    }

    /** @param setting the value of {@code spml_cuda_wait} */
    boolean waitsInStreams(String setting) {
        return setting.equals("auto") ? isTimeSliced() : setting.equals("stream");
    }
}
