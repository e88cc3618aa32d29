package org.oshmem.spml.cuda.driver;

import com.sun.jna.NativeLibrary;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;
import org.oshmem.spi.Job;

/** The GPUs that this process sees. The driver is started once, and each context lasts as long as the JVM. */
public final class Gpus {
    static final String CONNECTIONS = "CUDA_DEVICE_MAX_CONNECTIONS";

    private static final int MAX_CONNECTIONS = 32;
    private static final int DEFAULT_CONNECTIONS = 8;

    private static @Nullable Gpus instance;
    private static int connections;

    private final int[] devices;
    private final List<UUID> uuids = new ArrayList<>();
    private final @Nullable CudaContext[] contexts;

    /**
     * Starts the driver at the first call.
     *
     * @throws ShmemException with the reason, if there is no usable driver
     */
    public static synchronized Gpus get() {
        if (instance == null) {
            if (connections == 0) {
                Driver.bind();
                connections = askForConnections();
            }
            instance = new Gpus();
        }
        return instance;
    }

    /**
     * Asks the driver for as many hardware queues as it allows, and returns how many there will be. Streams that share
     * a queue run one after the other, so a kernel that waits for a peer's kernel behind it would never end. The driver
     * reads the number from the environment once, when it is initialized.
     */
    private static int askForConnections() {
        String set = System.getenv(CONNECTIONS);
        if (set != null) {
            return set.matches("[0-9]{1,9}")
                    ? Math.clamp(Integer.parseInt(set), 1, MAX_CONNECTIONS)
                    : DEFAULT_CONNECTIONS;
        }
        if (Driver.cuCtxGetCurrent(new long[1]) != Driver.CUDA_ERROR_NOT_INITIALIZED) {
            return DEFAULT_CONNECTIONS;
        }
        int status = NativeLibrary.getProcess()
                .getFunction("setenv")
                .invokeInt(new Object[] {CONNECTIONS, "" + MAX_CONNECTIONS, 0});
        return status == 0 ? MAX_CONNECTIONS : DEFAULT_CONNECTIONS;
    }

    private Gpus() {
        Driver.check(Driver.cuInit(0), "cuInit");
        int[] value = new int[1];
        Driver.check(Driver.cuDeviceGetCount(value), "cuDeviceGetCount");
        devices = new int[value[0]];
        contexts = new CudaContext[devices.length];
        for (int ordinal = 0; ordinal < devices.length; ordinal++) {
            Driver.check(Driver.cuDeviceGet(value, ordinal), "cuDeviceGet");
            devices[ordinal] = value[0];
            ByteBuffer id = ByteBuffer.allocate(16);
            Driver.check(Driver.cuDeviceGetUuid_v2(id.array(), value[0]), "cuDeviceGetUuid");
            uuids.add(new UUID(id.getLong(), id.getLong()));
        }
    }

    public CudaContext choose(Job job) {
        return context(ordinalFor(job, devices.length, this::areLinked));
    }

    /**
     * The GPU that a PE is to use, unless the program has chosen one. Processes on a host take the GPUs round-robin, if
     * all of those can reach each other's memory. Otherwise, and if PEs are threads, all share the first.
     */
    static int ordinalFor(Job job, int gpus, BiPredicate<Integer, Integer> areLinked) {
        if (job.deviceOrdinal() >= 0) {
            return job.deviceOrdinal();
        }
        int used = (int) IntStream.range(0, job.nPes())
                .filter(job::sharesHost)
                .limit(gpus)
                .count();
        boolean spreads = !job.isOneJvm()
                && used > 1
                && IntStream.range(0, used * used)
                        .allMatch(i -> i / used == i % used || areLinked.test(i / used, i % used));
        return spreads
                ? (int) IntStream.range(0, job.myPe()).filter(job::sharesHost).count() % used
                : 0;
    }

    /** Whether one GPU's loads, stores and atomics reach the other's memory. */
    public boolean areLinked(int from, int to) {
        int[] value = new int[1];
        int status = Driver.cuDeviceGetP2PAttribute(
                value, Driver.CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED, devices[from], devices[to]);
        return status == Driver.CUDA_SUCCESS && value[0] != 0;
    }

    /** The number of the GPU with that UUID, or -1 if this process does not see it. */
    public int ordinalOf(UUID uuid) {
        return uuids.indexOf(uuid);
    }

    public synchronized CudaContext context(int ordinal) {
        if (ordinal >= devices.length) {
            throw new ShmemException("there is no GPU " + ordinal + "; this process sees " + devices.length);
        }
        CudaContext context = contexts[ordinal];
        if (context == null) {
            context = new CudaContext(ordinal, devices[ordinal], uuids.get(ordinal), connections);
            contexts[ordinal] = context;
        }
        return context;
    }
}
