package org.oshmem.spml.cuda;

import static org.oshmem.spml.cuda.Driver.check;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.nio.ByteBuffer;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;

/**
 * The process's hold on the first visible GPU: its primary context, its loaded modules and its streams. The driver
 * keeps these per process, so every PE and job in the JVM shares them, and they last as long as it does.
 */
final class CudaContext {
    private static final String CONNECTIONS = "CUDA_DEVICE_MAX_CONNECTIONS";
    private static final int MAX_CONNECTIONS = 32;
    private static final int DEFAULT_CONNECTIONS = 8;

    private static @Nullable CudaContext instance;
    private static int connections;

    /** A driver stream with its events, which PEs borrow. */
    record Queue(long stream, long followEvent, long evenEvent, long oddEvent) {}

    final String name;
    final UUID uuid;
    final int multiprocessors;

    /** The compute capability, such as 90. */
    final int architecture;

    private final int device;
    private final long context;
    private final Deque<Queue> freeQueues = new ConcurrentLinkedDeque<>();
    private final Map<KernelSource, Long> modules = new HashMap<>();

    /** @throws ShmemException with the reason if there is no usable GPU */
    static synchronized CudaContext get() {
        if (instance == null) {
            if (connections == 0) {
                Driver.bind();
                connections = askForConnections();
            }
            instance = new CudaContext();
        }
        return instance;
    }

    /**
     * Two streams on one hardware queue wait for each other, and a kernel that spins for a peer behind it never ends.
     * The driver reads the number of queues from the environment, once.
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

    private CudaContext() {
        check(Driver.cuInit(0), "cuInit");
        int[] first = new int[1];
        check(Driver.cuDeviceGet(first, 0), "cuDeviceGet");
        device = first[0];
        byte[] text = new byte[256];
        check(Driver.cuDeviceGetName(text, text.length, device), "cuDeviceGetName");
        name = Native.toString(text);
        ByteBuffer id = ByteBuffer.allocate(16);
        check(Driver.cuDeviceGetUuid_v2(id.array(), device), "cuDeviceGetUuid");
        uuid = new UUID(id.getLong(), id.getLong());
        multiprocessors = attribute(Driver.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
        architecture = 10 * attribute(Driver.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
                + attribute(Driver.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
        if (architecture < 70) {
            throw new ShmemException(
                    name + " has compute capability " + architecture / 10.0 + "; 7.0 or later is needed");
        }
        long[] handle = new long[1];
        check(Driver.cuDevicePrimaryCtxRetain(handle, device), "cuDevicePrimaryCtxRetain");
        context = handle[0];
        makeCurrent();
        // Made together and kept, so that each has a hardware queue to itself.
        for (int i = 0; i < connections; i++) {
            check(Driver.cuStreamCreate(handle, Driver.CU_STREAM_NON_BLOCKING), "cuStreamCreate");
            freeQueues.add(new Queue(handle[0], newEvent(), newEvent(), newEvent()));
        }
    }

    private int attribute(int which) {
        int[] value = new int[1];
        check(Driver.cuDeviceGetAttribute(value, which, device), "cuDeviceGetAttribute");
        return value[0];
    }

    private static long newEvent() {
        long[] event = new long[1];
        check(Driver.cuEventCreate(event, Driver.CU_EVENT_DISABLE_TIMING), "cuEventCreate");
        return event[0];
    }

    /** Before every use of the driver: any thread may call us, and other libraries may have set another context. */
    void makeCurrent() {
        check(Driver.cuCtxSetCurrent(context), "cuCtxSetCurrent");
    }

    Queue borrowQueue() {
        Queue queue = freeQueues.poll();
        if (queue == null) {
            throw new ShmemException("all " + connections + " of the GPU's hardware queues (" + CONNECTIONS
                    + ") are in use in this process; each PE takes one, and each open stream another");
        }
        return queue;
    }

    void returnQueue(Queue queue) {
        freeQueues.addLast(queue);
    }

    /** Loads a kernel whole. Left to its first launch, loading would wait for kernels that wait for this one. */
    synchronized long function(KernelSource source, String kernel, KernelCache cache) {
        makeCurrent();
        long[] handle = new long[1];
        Long module = modules.get(source);
        if (module == null) {
            check(
                    Driver.cuModuleLoadData(handle, cache.get(source, architecture)),
                    "cuModuleLoadData of " + source.name());
            module = handle[0];
            modules.put(source, module);
        }
        check(Driver.cuModuleGetFunction(handle, module, kernel), "cuModuleGetFunction of " + kernel);
        return handle[0];
    }
}
