package org.oshmem.spml.cuda;

import java.util.List;
import java.util.ServiceLoader;
import org.oshmem.MemorySpace;
import org.oshmem.ShmemException;
import org.oshmem.mca.Level;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.Job;
import org.oshmem.spi.SpmlComponent;
import org.oshmem.spi.Transport;

/** Offers the GPU. Nothing native is loaded until a program asks for one. */
public final class CudaComponent implements SpmlComponent {
    private static final Param<Integer> PRIORITY = Param.priority(80);
    private static final Param<String> NVRTC = Param.string("nvrtc", "")
            .level(Level.USER_DETAIL)
            .help(
                    "The NVRTC library's file. If empty, it is sought in CUDA_HOME, CUDA_PATH, CONDA_PREFIX, /usr/local/cuda and the loader's path.");
    private static final Param<String> CACHE = Param.string("cache", "")
            .level(Level.USER_DETAIL)
            .help("The folder for compiled kernels, or none. If empty, oshmem/kernels in XDG_CACHE_HOME or ~/.cache.");

    /** For {@link ServiceLoader}. */
    public CudaComponent() {}

    @Override
    public String name() {
        return "cuda";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(PRIORITY, NVRTC, CACHE);
    }

    @Override
    public Offer<Transport> query(Job job, MemorySpace space, Settings settings) {
        if (space != MemorySpace.DEVICE) {
            return Offer.decline("it serves device memory only");
        }
        try {
            CudaContext context = CudaContext.get();
            KernelCache kernels = KernelCache.in(
                    settings.get(CACHE),
                    (source, architecture) -> Nvrtc.load(settings.get(NVRTC)).compile(source, architecture));
            return Offer.of(
                    settings.get(PRIORITY), () -> new CudaTransport(job, context, new CudaGpu(context, kernels)));
        } catch (ShmemException e) {
            return Offer.decline(String.valueOf(e.getMessage()));
        }
    }
}
