package org.oshmem.runtime.bootstrap;

import org.oshmem.mca.Settings;
import org.oshmem.runtime.mca.BaseParams;
import org.oshmem.spi.Bootstrap;

/** Counts the PEs that share this host, and compares them with its cores. */
public final class Hosts {
    private Hosts() {}

    public static int pesOnThisHost(Bootstrap bootstrap) {
        int count = 0;
        for (int pe = 0; pe < bootstrap.size(); pe++) {
            count += bootstrap.sharesHost(pe) ? 1 : 0;
        }
        return count;
    }

    /** Whether this host has fewer cores than PEs. */
    public static boolean isCrowded(Settings base, Bootstrap bootstrap) {
        int configuredCores = base.get(BaseParams.CORES);
        return pesOnThisHost(bootstrap)
                > (configuredCores > 0 ? configuredCores : Runtime.getRuntime().availableProcessors());
    }
}
