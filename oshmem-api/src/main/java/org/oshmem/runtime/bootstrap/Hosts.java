package org.oshmem.runtime.bootstrap;

import org.oshmem.mca.Settings;
import org.oshmem.runtime.mca.BaseParams;
import org.oshmem.spi.Bootstrap;

/** What a bootstrap says about this host. */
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
        int setCores = base.get(BaseParams.CORES);
        return pesOnThisHost(bootstrap)
                > (setCores > 0 ? setCores : Runtime.getRuntime().availableProcessors());
    }
}
