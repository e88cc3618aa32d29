package org.oshmem.spml.cuda.driver;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;
import org.oshmem.spi.Job;

/** The GPUs that this process sees. The driver is started once, and each context lasts as long as the JVM. */
public final class Gpus {
    static final String CONNECTIONS = "CUDA_DEVICE_MAX_CONNECTIONS";
    static final int PCI_ADDRESS_BYTES = 32;

    private static final int MAX_CONNECTIONS = 32;
    private static final int DEFAULT_CONNECTIONS = 8;
    private static final int DEFAULT_MPS_CONNECTIONS = 2;

    /** What {@link #askForConnections} returns if the number is the driver's choice. */
    private static final int NOT_ASKED = -1;

    private static @Nullable Gpus instance;
    private static int connections;

    /** The newest CUDA that the driver supports, such as 12040 for 12.4. */
    public final int driverVersion;

    private final int[] devices;
    private final List<Seat> seats = new ArrayList<>();
    private final @Nullable CudaContext[] contexts;

    /** NVML's answers, by the PCI addresses of a link's ends. It takes long to start. */
    private final Map<List<String>, Boolean> hiddenLinks = new ConcurrentHashMap<>();

    /**
     * Starts the driver at the first call.
     *
     * @param isOneJvm whether this process holds all PEs of its job
     * @throws ShmemException with the reason, if there is no usable driver
     */
    public static synchronized Gpus start(boolean isOneJvm) {
        if (instance == null) {
            if (connections == 0) {
                Driver.bind();
                // The clients of MPS take their queues from one pool, which a few of them would empty.
                connections = askForConnections(!isOneJvm && hasMpsDaemon() ? DEFAULT_CONNECTIONS : MAX_CONNECTIONS);
            }
            instance = new Gpus();
        }
        return instance;
    }

    /** Whether the driver will find MPS. Only the driver can tell for sure, and only once it has started. */
    private static boolean hasMpsDaemon() {
        return Files.exists(
                Path.of(System.getenv().getOrDefault("CUDA_MPS_PIPE_DIRECTORY", "/tmp/nvidia-mps"), "control"));
    }

    /**
     * Asks the driver for hardware queues, and returns how many there will be. Streams that share a queue run one after
     * the other, so a kernel that waits for a peer's kernel behind it would never end. The driver reads the number from
     * the environment once, when it is initialized.
     */
    private static int askForConnections(int wanted) {
        String set = System.getenv(CONNECTIONS);
        if (set != null) {
            return set.matches("[0-9]{1,9}") ? Math.clamp(Integer.parseInt(set), 1, MAX_CONNECTIONS) : NOT_ASKED;
        }
        if (Driver.cuCtxGetCurrent(new long[1]) != Driver.CUDA_ERROR_NOT_INITIALIZED) {
            return NOT_ASKED;
        }
        int status =
                NativeLibrary.getProcess().getFunction("setenv").invokeInt(new Object[] {CONNECTIONS, "" + wanted, 0});
        return status == 0 ? wanted : NOT_ASKED;
    }

    private Gpus() {
        Driver.check(Driver.cuInit(0), "cuInit");
        int[] value = new int[1];
        Driver.check(Driver.cuDriverGetVersion(value), "cuDriverGetVersion");
        driverVersion = value[0];
        Driver.check(Driver.cuDeviceGetCount(value), "cuDeviceGetCount");
        devices = new int[value[0]];
        contexts = new CudaContext[devices.length];
        for (int ordinal = 0; ordinal < devices.length; ordinal++) {
            Driver.check(Driver.cuDeviceGet(value, ordinal), "cuDeviceGet");
            devices[ordinal] = value[0];
            seats.add(seatOn(value[0]));
        }
    }

    private static Seat seatOn(int device) {
        ByteBuffer id = ByteBuffer.allocate(16);
        Driver.check(Driver.cuDeviceGetUuid_v2(id.array(), device), "cuDeviceGetUuid");
        byte[] pciAddress = new byte[PCI_ADDRESS_BYTES]; // stays empty where a sandbox hides it
        var _ = Driver.cuDeviceGetPCIBusId(pciAddress, pciAddress.length, device);
        int[] value = new int[1];
        // Older drivers lack the attribute. To assume MPS wrongly only makes waits slower, but to miss it can hang.
        boolean usesMps = Driver.cuDeviceGetAttribute(value, Driver.CU_DEVICE_ATTRIBUTE_MPS_ENABLED, device)
                        == Driver.CUDA_SUCCESS
                ? value[0] != 0
                : hasMpsDaemon();
        return new Seat(Seat.THIS_PROCESS, new UUID(id.getLong(), id.getLong()), Native.toString(pciAddress), usesMps);
    }

    /** For each GPU, by its number, the seat of a PE of this process that uses it. */
    public List<Seat> seats() {
        return List.copyOf(seats);
    }

    public String nameOf(int ordinal) {
        byte[] text = new byte[256];
        Driver.check(Driver.cuDeviceGetName(text, text.length, devices[ordinal]), "cuDeviceGetName");
        return Native.toString(text);
    }

    public int attribute(int ordinal, int which) {
        int[] value = new int[1];
        Driver.check(Driver.cuDeviceGetAttribute(value, which, devices[ordinal]), "cuDeviceGetAttribute");
        return value[0];
    }

    /** The compute capability, such as 90. */
    public int architectureOf(int ordinal) {
        return 10 * attribute(ordinal, Driver.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
                + attribute(ordinal, Driver.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    }

    /** The number of a PE's GPU. It throws if that GPU is missing or too old. */
    public int choose(Job job) {
        return usable(ordinalFor(job, devices.length));
    }

    private int usable(int ordinal) {
        if (ordinal >= devices.length) {
            throw new ShmemException("there is no GPU " + ordinal + "; this process sees " + devices.length);
        }
        int architecture = architectureOf(ordinal);
        if (architecture < 70) {
            throw new ShmemException(
                    nameOf(ordinal) + " has compute capability " + architecture / 10.0 + "; 7.0 or later is needed");
        }
        return ordinal;
    }

    /**
     * The GPU that a PE is to use, unless the program has chosen one. Processes on a host take the GPUs round-robin.
     * PEs that are threads all share the first.
     */
    static int ordinalFor(Job job, int gpus) {
        if (job.deviceOrdinal() >= 0) {
            return job.deviceOrdinal();
        }
        return job.isOneJvm() || gpus == 0
                ? 0
                : (int) IntStream.range(0, job.myPe()).filter(job::sharesHost).count() % gpus;
    }

    /** Whether the loads and stores of one GPU can reach another's memory. */
    public boolean hasAccess(int from, int to) {
        return linkHas(Driver.CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED, from, to);
    }

    /** Whether a GPU's atomics on a peer's memory are atomic with respect to the peer's own. False if unknown. */
    public boolean hasAtomics(int from, Seat peer) {
        int to = ordinalOf(peer);
        if (to >= 0) {
            return to == from || linkHas(Driver.CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED, from, to);
        }
        return hiddenLinks.computeIfAbsent(
                List.of(seats.get(from).pciAddress(), peer.pciAddress()),
                ends -> Nvml.hasAtomics(ends.getFirst(), ends.getLast()));
    }

    private boolean linkHas(int attribute, int from, int to) {
        int[] value = new int[1];
        int status = Driver.cuDeviceGetP2PAttribute(value, attribute, devices[from], devices[to]);
        return status == Driver.CUDA_SUCCESS && value[0] != 0;
    }

    /** The number of a peer's GPU in this process, or -1 if this process does not see it. */
    public int ordinalOf(Seat peer) {
        return IntStream.range(0, seats.size())
                .filter(ordinal -> seats.get(ordinal).sharesGpuWith(peer))
                .findFirst()
                .orElse(-1);
    }

    public synchronized boolean hasContext(int ordinal) {
        return contexts[ordinal] != null;
    }

    /** Runs a step that concerns the whole process, unless some GPU may have a kernel that waits for a peer. */
    public void ifAllQuiet(Runnable step) {
        Runnable gated = step;
        synchronized (this) {
            for (CudaContext context : contexts) {
                Runnable inner = gated;
                gated = context == null ? inner : () -> context.ifQuiet(inner);
            }
        }
        gated.run();
    }

    public synchronized CudaContext context(int ordinal) {
        CudaContext context = contexts[usable(ordinal)];
        if (context == null) {
            int byDefault = seats.get(ordinal).usesMps() ? DEFAULT_MPS_CONNECTIONS : DEFAULT_CONNECTIONS;
            context = new CudaContext(
                    this, ordinal, devices[ordinal], connections == NOT_ASKED ? byDefault : connections);
            contexts[ordinal] = context;
        }
        return context;
    }
}
