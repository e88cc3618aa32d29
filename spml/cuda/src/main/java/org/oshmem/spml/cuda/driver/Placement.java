package org.oshmem.spml.cuda.driver;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** How the job's PEs share GPUs: {@code seats} has an entry for each PE, whether or not this PE maps its memory. */
public record Placement(List<Seat> seats, Seat mine) {
    /** This PE's share of its GPU, which has so many multiprocessors. */
    public GpuShare shareOf(int multiprocessors) {
        return new GpuShare(
                multiprocessors,
                (int) seats.stream().filter(mine::sharesGpuWith).count(),
                (int) seats.stream().filter(mine::runsBeside).count());
    }

    /**
     * Whether some GPU runs the kernels of one process at a time. A kernel that waits for another process then wastes
     * its whole time slice.
     */
    private boolean isTimeSliced() {
        Map<UUID, Seat> firstOnGpu = new HashMap<>();
        return seats.stream().anyMatch(seat -> !seat.runsBeside(firstOnGpu.computeIfAbsent(seat.gpu(), _ -> seat)));
    }

    /** Whether streams wait for peers in place of kernels, given the value of {@code spml_cuda_wait}. */
    public boolean waitsInStreams(String setting) {
        return setting.equals("auto") ? isTimeSliced() : setting.equals("stream");
    }
}
