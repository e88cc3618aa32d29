package org.oshmem.spml.cuda;

import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import org.oshmem.MemorySpace;
import org.oshmem.ShmemException;
import org.oshmem.mca.Level;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.DeviceCode;
import org.oshmem.spi.Job;
import org.oshmem.spi.SpmlComponent;
import org.oshmem.spi.Transport;
import org.oshmem.spml.cuda.compile.ExpectedSources;
import org.oshmem.spml.cuda.compile.HeaderPart;
import org.oshmem.spml.cuda.compile.KernelCache;
import org.oshmem.spml.cuda.compile.KernelSource;
import org.oshmem.spml.cuda.compile.Nvrtc;
import org.oshmem.spml.cuda.compile.Toolchain;
import org.oshmem.spml.cuda.driver.BuiltIns;
import org.oshmem.spml.cuda.driver.Gpus;
import org.oshmem.spml.cuda.memory.Pretence;
import org.oshmem.spml.cuda.stream.HostCopies;

/** Offers the GPU. Nothing native is loaded until a program asks for one. */
public final class CudaComponent implements SpmlComponent {
    private static final Param<Integer> PRIORITY = Param.priority(80);
    private static final Param<String> NVRTC = Param.string("nvrtc", "")
            .level(Level.USER_DETAIL)
            .help(
                    "The NVRTC library's file. If empty, the first that suits the driver and the GPU in CUDA_HOME, CUDA_PATH, CONDA_PREFIX, /usr/local/cuda and the loader's path.");
    private static final Param<String> CACHE = Param.string("cache", "")
            .level(Level.USER_DETAIL)
            .help("The folder for compiled kernels, or none. If empty, oshmem/kernels in XDG_CACHE_HOME or ~/.cache.");

    private static final Param<String> WAIT = Param.choice("wait", "auto", List.of("auto", "kernel", "stream"))
            .level(Level.TUNER_BASIC)
            .sameOnAllPes()
            .help(
                    "Where calls from the host wait for peers: in a kernel, or in the stream. auto takes the stream if processes share a GPU without MPS.");
    private static final Param<Integer> PATIENCE = Param.integer("patience", 0)
            .range(0, 1_000_000)
            .level(Level.USER_DETAIL)
            .help(
                    "The most seconds that a PE's own GPU work takes to end a wait on a GPU word; 0 for no limit. With a limit, such waits fail the job once some PE has left and all others are in them.");
    private static final Param<Integer> PIPE_SLOTS = Param.integer("pipe_slots", 64)
            .range(2, 4096)
            .level(Level.TUNER_DETAIL)
            .sameOnAllPes()
            .help(
                    "Small messages, or 8 KiB chunks of wrapped memory, in flight to each peer on the world team. Rounded down to a power of two.");
    private static final Param<Integer> MULTIPROCESSORS = Param.integer("multiprocessors", 0)
            .range(0, 1 << 16)
            .level(Level.TUNER_BASIC)
            .help(
                    "The most multiprocessors that one PE's collective or group of messages takes, so that computation can run beside it. 0 sets no limit.");
    private static final Param<Long> STAGING_SIZE = Param.size("staging_size", 32 << 20)
            .range(4096, 1L << 32)
            .level(Level.TUNER_BASIC)
            .sameOnAllPes()
            .help(
                    "GPU memory that a team takes at its first collective on spans, whose data pass through it in pieces.");

    private static final Param<Integer> COPY_THREADS = Param.integer("copy_threads", 6)
            .range(1, 64)
            .level(Level.TUNER_DETAIL)
            .help(
                    "The most threads, the caller included, that move a large Java array to or from the GPU. A PE takes no more than it has CPUs.");
    private static final Param<Boolean> PIN_HEAP = Param.bool("pin_heap", true)
            .level(Level.TUNER_DETAIL)
            .help(
                    "Whether parts of the host's heap that are often copied to or from the GPU are registered with its driver.");

    private static final Param<String> KERNEL_PEERS = Param.choice(
                    "kernel_peers", "all", List.of("all", "pairs", "none"))
            .level(Level.TUNER_DETAIL)
            .sameOnAllPes()
            .help(
                    "Whose memory on this host users' kernels map: that of all PEs, of their partner (0 and 1, 2 and 3), or of none. They reach the rest by a transfer.");

    private static final Param<Integer> HOSTS = Param.integer("hosts", 0)
            .range(0, 1 << 20)
            .level(Level.TUNER_DETAIL)
            .sameOnAllPes()
            .help(
                    "For tests: treats GPU memory as if the PEs lay on so many hosts, in equal consecutive blocks. 0 is off.");
    private static final Param<String> MAPPING = Param.choice("mapping", "auto", List.of("auto", "refused"))
            .level(Level.TUNER_DETAIL)
            .sameOnAllPes()
            .help("For tests: refused makes every attempt to map a peer's GPU memory fail.");
    private static final Param<String> ATOMICS = Param.choice("atomics", "auto", List.of("auto", "none"))
            .level(Level.TUNER_DETAIL)
            .sameOnAllPes()
            .help("For tests: none acts as if the links between PEs had no native atomics, as over PCIe.");

    /** For {@link ServiceLoader}. */
    public CudaComponent() {}

    @Override
    public String name() {
        return "cuda";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(
                PRIORITY,
                NVRTC,
                CACHE,
                WAIT,
                PATIENCE,
                PIPE_SLOTS,
                MULTIPROCESSORS,
                STAGING_SIZE,
                COPY_THREADS,
                PIN_HEAP,
                KERNEL_PEERS,
                HOSTS,
                MAPPING,
                ATOMICS);
    }

    @Override
    public Map<String, Supplier<String>> probes(Settings settings) {
        return Map.of(
                "GPU",
                () -> CudaChecks.kernels(settings.get(NVRTC)),
                "GPU links",
                CudaChecks::links,
                "NVRTC",
                () -> "the compiler for kernels loads: " + Nvrtc.load(settings.get(NVRTC)));
    }

    @Override
    public Offer<DeviceCode> deviceCode(Settings settings) {
        return Offer.of(
                settings.get(PRIORITY),
                () -> new HeaderPart(KernelSource.HEADERS, "oshmem_state_" + DeviceState.VERSION));
    }

    @Override
    public Offer<Transport> query(Job job, MemorySpace space, Settings settings) {
        if (space != MemorySpace.DEVICE) {
            return Offer.decline("it serves device memory only");
        }
        try {
            Gpus gpus = Gpus.start(job.isOneJvm());
            int ordinal = gpus.choose(job);
            return Offer.of(settings.get(PRIORITY), () -> open(gpus, ordinal, job, settings));
        } catch (ShmemException e) {
            return Offer.decline(String.valueOf(e.getMessage()));
        }
    }

    /** Making a context is slow, so NVRTC is loaded and set to work meanwhile. */
    private static Transport open(Gpus gpus, int ordinal, Job job, Settings settings) {
        KernelCache kernels = KernelCache.in(
                settings.get(CACHE),
                Toolchain.onDemand(settings.get(NVRTC), gpus.driverVersion, gpus.architectureOf(ordinal)));
        if (!gpus.hasContext(ordinal)) {
            kernels.start(BuiltIns.SOURCES);
            kernels.start(ExpectedSources.all().stream()
                    .map(ExpectedSources.Kernel::source)
                    .toList());
        }
        try {
            return new CudaTransport(job, new CudaGpu(gpus.context(ordinal), job, options(job, settings), kernels));
        } catch (ShmemException e) {
            kernels.close();
            throw e;
        }
    }

    private static CudaGpu.Options options(Job job, Settings settings) {
        return new CudaGpu.Options(
                settings.get(WAIT),
                settings.get(PATIENCE),
                settings.get(PIPE_SLOTS),
                settings.get(MULTIPROCESSORS) == 0 ? Integer.MAX_VALUE : settings.get(MULTIPROCESSORS),
                settings.get(STAGING_SIZE),
                settings.get(KERNEL_PEERS),
                new Pretence(
                        settings.get(HOSTS),
                        settings.get(MAPPING).equals("refused"),
                        settings.get(ATOMICS).equals("none")),
                copyOptions(job, settings));
    }

    private static HostCopies.Options copyOptions(Job job, Settings settings) {
        int cpus = Runtime.getRuntime().availableProcessors() / (job.isOneJvm() ? job.nPes() : 1);
        return new HostCopies.Options(Math.clamp(cpus, 1, settings.get(COPY_THREADS)) - 1, settings.get(PIN_HEAP));
    }
}
