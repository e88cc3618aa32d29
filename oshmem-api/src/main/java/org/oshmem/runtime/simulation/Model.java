package org.oshmem.runtime.simulation;

import org.oshmem.mca.Settings;
import org.oshmem.runtime.mca.BaseParams;
import org.oshmem.runtime.mca.ModelParams;

/** A machine: what communication costs at each level, and how many NUMA nodes a host has and how many racks there are. */
public record Model(Level host, Level network, Level racks, int nodesPerHost, int rackCount) {
    /** Times are in nanoseconds. */
    public record Level(double latency, double gap, double bytesPerSecond) {
        static Level of(ModelParams params, Settings base) {
            return new Level(base.get(params.latency()), base.get(params.gap()), (double) base.get(params.bandwidth()));
        }

        double nanosFor(long bytes) {
            return 1e9 * (double) bytes / bytesPerSecond;
        }
    }

    public static Model of(Settings base) {
        return new Model(
                Level.of(ModelParams.HOST, base),
                Level.of(ModelParams.NETWORK, base),
                Level.of(ModelParams.RACKS, base),
                Math.max(1, base.get(BaseParams.PRETEND_NUMA_NODES)),
                Math.max(1, base.get(BaseParams.PRETEND_RACKS)));
    }
}
