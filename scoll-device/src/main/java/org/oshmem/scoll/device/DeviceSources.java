package org.oshmem.scoll.device;

import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.oshmem.scoll.device.piped.FoldKernel;
import org.oshmem.spml.cuda.compile.ExpectedSources;

/** The kernels of both of this module's components. */
public final class DeviceSources implements ExpectedSources {
    /** For {@link ServiceLoader}. */
    public DeviceSources() {}

    @Override
    public List<Kernel> kernels() {
        return Stream.concat(StreamKernels.kernels().stream(), FoldKernel.KERNELS.stream())
                .toList();
    }
}
