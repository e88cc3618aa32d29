package org.oshmem.spml.cuda.driver;

import static org.oshmem.spml.cuda.driver.Driver.check;

import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;
import org.oshmem.spml.cuda.compile.KernelCache;
import org.oshmem.spml.cuda.compile.KernelSource;

/**
 * What the process holds on one GPU: its primary context, the library's own modules, and a pool of streams. The driver
 * keeps these per process, so every PE and job in the JVM shares them, and they last as long as the JVM.
 */
public final class CudaContext {
    /**
     * A CUDA stream with the events that go with it. PEs borrow them from the pool.
     *
     * @param followEvent recorded when another stream is to wait for this one
     * @param evenEvent recorded in turn with {@code oddEvent}, to limit how much work is enqueued
     * @param isForeign whether the stream belongs to another library, and not to the pool
     */
    public record Queue(
            long stream,
            LaunchTurns.StreamTurns turns,
            long followEvent,
            long evenEvent,
            long oddEvent,
            boolean isForeign) {}

    public final Gpus gpus;
    public final int ordinal;
    public final long handle;
    public final String name;
    public final Seat seat;
    public final int multiprocessors;

    /** The compute capability, such as 90. */
    public final int architecture;

    public final GraphGate graphs = new GraphGate();

    private final int connections;
    private final Deque<Queue> freeQueues = new ConcurrentLinkedDeque<>();
    private final Set<Long> foreignStreams = ConcurrentHashMap.newKeySet();
    private final IdentityHashMap<KernelSource, Long> modules = new IdentityHashMap<>();
    private final LaunchTurns turns = LaunchTurns.forThisProcess();

    CudaContext(Gpus gpus, int ordinal, int device, int connections) {
        this.gpus = gpus;
        this.ordinal = ordinal;
        this.seat = gpus.seats().get(ordinal);
        this.connections = connections;
        name = gpus.nameOf(ordinal);
        multiprocessors = attribute(Driver.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
        architecture = gpus.architectureOf(ordinal);
        long[] made = new long[1];
        int status = Driver.cuDevicePrimaryCtxRetain(made, device);
        if (status == Driver.CUDA_ERROR_OUT_OF_MEMORY) {
            throw new ShmemException("GPU " + ordinal + " has no memory or no hardware queues left for another process"
                    + " (CUDA_ERROR_OUT_OF_MEMORY). This one asks for " + connections
                    + " queues; if many processes share"
                    + " the GPU, set " + Gpus.CONNECTIONS + " to fewer");
        }
        check(status, "cuDevicePrimaryCtxRetain");
        handle = made[0];
        makeCurrent();
        // No more streams than hardware queues, so that no stream's work waits behind another's.
        for (int i = 0; i < connections; i++) {
            check(Driver.cuStreamCreate(made, Driver.CU_STREAM_NON_BLOCKING), "cuStreamCreate");
            freeQueues.add(newQueue(made[0], false));
        }
    }

    public int attribute(int which) {
        return gpus.attribute(ordinal, which);
    }

    /** Whether a kernel may start while the one before it is ending. Drivers before 12.3 cannot capture such a launch. */
    public boolean overlapsLaunches() {
        return architecture >= 90 && gpus.driverVersion >= 12030;
    }

    private Queue newQueue(long stream, boolean isForeign) {
        return new Queue(stream, turns.new StreamTurns(), newEvent(), newEvent(), newEvent(), isForeign);
    }

    static long newEvent() {
        long[] event = new long[1];
        check(Driver.cuEventCreate(event, Driver.CU_EVENT_DISABLE_TIMING), "cuEventCreate");
        return event[0];
    }

    /**
     * Call this before every use of the driver: any thread may enter, and another library may have set its own context.
     */
    public void makeCurrent() {
        check(Driver.cuCtxSetCurrent(handle), "cuCtxSetCurrent");
    }

    public void enablePeer(CudaContext peer) {
        makeCurrent();
        int status = Driver.cuCtxEnablePeerAccess(peer.handle, 0);
        if (status != Driver.CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED) {
            check(status, "cuCtxEnablePeerAccess");
        }
    }

    public Queue borrowQueue() {
        Queue queue = freeQueues.poll();
        if (queue == null) {
            throw new ShmemException("all " + connections + " of the GPU's hardware queues (" + Gpus.CONNECTIONS
                    + ") are in use in this process; each PE takes one, and each open stream another");
        }
        return queue;
    }

    public Queue wrapQueue(long stream) {
        makeCurrent();
        long[] owner = new long[1];
        check(Driver.cuStreamGetCtx(stream, owner), "wrapStream: cuStreamGetCtx");
        if (owner[0] != handle) {
            throw new ShmemException("wrapStream: the stream is not in the primary context of GPU " + ordinal);
        }
        if (!foreignStreams.add(stream)) {
            throw new ShmemException(
                    "wrapStream: the stream is wrapped already; PEs that shared one would wait for each other for ever");
        }
        return newQueue(stream, true);
    }

    /** Another library's stream may hold our calls in a graph whose launches we never see, so it is never quiet. */
    void ifQuiet(Runnable step) {
        if (foreignStreams.isEmpty()) {
            makeCurrent();
            graphs.ifQuiet(step);
        }
    }

    public void returnQueue(Queue queue) {
        if (!queue.isForeign()) {
            freeQueues.addLast(queue);
            return;
        }
        foreignStreams.remove(queue.stream());
        makeCurrent();
        for (long event : new long[] {queue.followEvent(), queue.evenEvent(), queue.oddEvent()}) {
            check(Driver.cuEventDestroy_v2(event), "cuEventDestroy");
        }
    }

    /** Why those bytes are not all in one allocation on this GPU; null if they are. */
    @Nullable
    public String whyNotMemory(long address, long bytes) {
        makeCurrent();
        if (pointerAttribute(Driver.CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) != Driver.CU_MEMORYTYPE_DEVICE) {
            return "that is not GPU memory";
        }
        long owner = pointerAttribute(Driver.CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address);
        long room = pointerAttribute(Driver.CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, address)
                + pointerAttribute(Driver.CU_POINTER_ATTRIBUTE_RANGE_SIZE, address)
                - address;
        return owner != ordinal
                ? "it is on GPU " + owner + ", and this PE uses GPU " + ordinal
                : bytes > room ? "its allocation ends after " + room + " bytes" : null;
    }

    /** 0 for an address that the driver does not know. */
    private static long pointerAttribute(int attribute, long address) {
        long[] value = new long[1];
        int status = Driver.cuPointerGetAttribute(value, attribute, address);
        if (status != Driver.CUDA_ERROR_INVALID_VALUE) {
            check(status, "cuPointerGetAttribute");
        }
        return value[0];
    }

    /** Begins to compile those of the sources that {@link #function} has not loaded yet. */
    public synchronized void prepare(List<KernelSource> sources, KernelCache cache) {
        cache.start(
                sources.stream().filter(source -> !modules.containsKey(source)).toList());
    }

    /**
     * Returns a kernel, and loads it now. The driver would otherwise load it lazily at its first launch, and wait there
     * for all running kernels, including peers' kernels that are waiting for this launch.
     */
    public synchronized long function(KernelSource source, String kernel, KernelCache cache) {
        makeCurrent();
        long[] made = new long[1];
        Long module = modules.get(source);
        if (module == null) {
            check(Driver.cuModuleLoadData(made, cache.get(source)), "cuModuleLoadData of " + source.name());
            module = made[0];
            modules.put(source, module);
        }
        check(Driver.cuModuleGetFunction(made, module, kernel), "cuModuleGetFunction of " + kernel);
        return made[0];
    }
}
