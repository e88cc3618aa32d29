package org.oshmem.runtime.mca;

import java.util.List;
import org.oshmem.mca.Level;
import org.oshmem.mca.Param;

/** The parameters of one level of the model that {@code oshmem tune --simulate} runs algorithms against. */
public record ModelParams(String level, Param<Integer> latency, Param<Integer> gap, Param<Long> bandwidth) {
    public static final ModelParams HOST = of("host", "within a host", 150, 20, 10L << 30);
    public static final ModelParams NETWORK = of("network", "between hosts", 1500, 300, 12L << 30);
    public static final ModelParams RACKS = of("racks", "between racks", 2500, 300, 96L << 30);

    static final List<Param<?>> ALL = List.of(
            HOST.latency,
            HOST.gap,
            HOST.bandwidth,
            NETWORK.latency,
            NETWORK.gap,
            NETWORK.bandwidth,
            RACKS.latency,
            RACKS.gap,
            RACKS.bandwidth);

    private static ModelParams of(String level, String where, int latency, int gap, long bandwidth) {
        String prefix = "model_" + level + "_";
        return new ModelParams(
                level,
                Param.integer(prefix + "latency", latency)
                        .range(1, Integer.MAX_VALUE)
                        .level(Level.TUNER_DETAIL)
                        .help("For tune --simulate: nanoseconds that a small message takes " + where + "."),
                Param.integer(prefix + "gap", gap)
                        .range(1, Integer.MAX_VALUE)
                        .level(Level.TUNER_DETAIL)
                        .help("For tune --simulate: nanoseconds for which a message " + where + " keeps a PE busy."),
                Param.size(prefix + "bandwidth", bandwidth)
                        .range(1, Long.MAX_VALUE)
                        .level(Level.TUNER_DETAIL)
                        .help("For tune --simulate: bytes a second " + where + "."));
    }
}
