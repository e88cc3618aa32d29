package org.oshmem.itests.gpu;

/** What {@link SimulatedGpuTest} runs of the calls between PEs that do not map each other. */
class SimulatedPlacements extends PlacementContract {
    @Override
    int effort() {
        return 1;
    }
}
