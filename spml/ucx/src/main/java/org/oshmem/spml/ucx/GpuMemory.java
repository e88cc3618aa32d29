package org.oshmem.spml.ucx;

import java.util.List;
import org.oshmem.ShmemException;
import org.oshmem.mca.Level;
import org.oshmem.mca.Param;
import org.oshmem.spml.ucx.worker.UcxContext;

/** Checks that UCX supports GPU memory. A build without that support treats it as host memory and crashes. */
final class GpuMemory {
    /** Before this release, UCX needs the GPU's context to be current on every thread that calls it. */
    private static final int FIRST_MINOR = 19;

    static final Param<String> KIND = Param.choice("device_memory", "cuda", List.of("cuda", "host", "none"))
            .level(Level.TUNER_DETAIL)
            .sameOnAllPes()
            .help(
                    "What device arrays are made of: cuda; host, for a device whose memory the CPU can address; or none, to keep them off the network.");

    private GpuMemory() {}

    /** Closes the context and throws if it cannot handle this kind of device memory. */
    static void require(String kind, UcxContext context) {
        boolean isTooOld = context.ucp.minor < FIRST_MINOR;
        if (kind.equals("cuda") && (isTooOld || !context.servesCuda())) {
            context.close();
            throw new ShmemException("GPU arrays cross hosts only with UCX 1." + FIRST_MINOR
                    + " or later, built with CUDA and with cuda_copy among its transports, and this one "
                    + (isTooOld ? "is 1." + context.ucp.minor : "has no CUDA") + "; install conda-forge's ucx");
        }
    }
}
