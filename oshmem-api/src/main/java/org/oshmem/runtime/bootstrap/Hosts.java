package org.oshmem.runtime.bootstrap;

import java.util.ArrayList;
import java.util.List;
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

    /** Whether this host has fewer cores than PEs. {@code cpuLimits} has every PE's {@link CpuLimits#encode}. */
    public static boolean isCrowded(Settings base, Bootstrap bootstrap, List<String> cpuLimits) {
        List<String> here = new ArrayList<>();
        for (int pe = 0; pe < bootstrap.size(); pe++) {
            if (bootstrap.sharesHost(pe)) {
                here.add(cpuLimits.get(pe));
            }
        }
        int configuredCores = base.get(BaseParams.CORES);
        return configuredCores > 0 ? here.size() > configuredCores : CpuLimits.areTooTight(here);
    }

    /**
     * How many PEs take turns on a core, as far as a PE can tell before it has heard from the others. It is too high if
     * a launcher has bound the processes, unless the user has given the cores.
     */
    public static int estimatePesPerCore(Settings base, Bootstrap bootstrap) {
        int configuredCores = base.get(BaseParams.CORES);
        return pesOnThisHost(bootstrap) / (configuredCores > 0 ? configuredCores : CpuLimits.countForThisProcess());
    }
}
