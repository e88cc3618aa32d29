package org.oshmem.spml.cuda.memory;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.oshmem.ShmemException;
import org.oshmem.spi.Job;
import org.oshmem.spi.Region;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.driver.Driver;
import org.oshmem.spml.cuda.driver.Gpus;
import org.oshmem.spml.cuda.driver.Placement;

/**
 * The address at which this PE reaches each PE's part of a region. Threads of one process use each other's addresses
 * directly; processes map each other's memory with CUDA IPC.
 */
public final class PeerMemory {
    /** Identifies a peer's slab by its address in that peer's process. */
    private record Key(int pe, long address) {}

    /** A slab that has been opened with CUDA IPC, and the number of attached regions that lie in it. */
    private static final class Mapping {
        final Key key;
        final long address;
        int regions;

        Mapping(Key key, long address) {
            this.key = key;
            this.address = address;
        }
    }

    private final Job job;
    private final CudaContext context;
    private final @Nullable UUID[] gpus;
    private final Map<Key, Mapping> mappings = new HashMap<>();
    private final Map<Integer, List<Mapping>> mappingsByRegion = new HashMap<>();

    /** Each PE's address of a region, by region id. Replaced whole, so that operations read it without a lock. */
    private volatile long[][] addresses = new long[0][];

    public PeerMemory(Job job, CudaContext context) {
        this.job = job;
        this.context = context;
        this.gpus = new UUID[job.nPes()];
    }

    public byte[] export(Region region) {
        replace(region, new long[job.nPes()]);
        long slab = region.backing() instanceof DevicePool.Piece piece ? piece.slab().address : region.address();
        byte[] ipc = new byte[Driver.CU_IPC_HANDLE_SIZE];
        if (!job.isOneJvm()) {
            context.makeCurrent();
            Driver.check(Driver.cuIpcGetMemHandle(ipc, slab), "cuIpcGetMemHandle");
        }
        return ByteBuffer.allocate(4 * Long.BYTES + ipc.length)
                .putLong(context.uuid.getMostSignificantBits())
                .putLong(context.uuid.getLeastSignificantBits())
                .putLong(slab)
                .putLong(region.address() - slab)
                .put(ipc)
                .array();
    }

    public synchronized void attach(Region region, int pe, byte[] exported) {
        ByteBuffer handle = ByteBuffer.wrap(exported);
        UUID gpu = new UUID(handle.getLong(), handle.getLong());
        if (gpus[pe] == null) {
            link(pe, gpu);
        }
        long slab = handle.getLong();
        long offset = handle.getLong();
        if (!job.isOneJvm() && pe != job.myPe()) {
            Mapping mapping = mappings.computeIfAbsent(new Key(pe, slab), key -> new Mapping(key, open(handle)));
            mapping.regions++;
            mappingsByRegion
                    .computeIfAbsent(region.id(), _ -> new ArrayList<>())
                    .add(mapping);
            slab = mapping.address;
        }
        addresses[region.id()][pe] = slab + offset;
    }

    /** Checks that this PE's GPU can reach the peer's, and enables peer access if both are used by this process. */
    private void link(int pe, UUID gpu) {
        int theirs = Gpus.get().ordinalOf(gpu);
        if (theirs >= 0 && theirs != context.ordinal) {
            if (!Gpus.get().areLinked(context.ordinal, theirs)) {
                throw new ShmemException("PE " + pe + " uses GPU " + theirs + ", which the stores and atomics of GPU "
                        + context.ordinal + " do not reach");
            }
            if (job.isOneJvm()) {
                context.enablePeer(Gpus.get().context(theirs));
            }
        }
        gpus[pe] = gpu;
    }

    private long open(ByteBuffer handle) {
        Driver.IpcHandle ipc = new Driver.IpcHandle();
        handle.get(ipc.reserved);
        long[] address = new long[1];
        context.makeCurrent();
        Driver.check(
                Driver.cuIpcOpenMemHandle_v2(address, ipc, Driver.CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS),
                "mapping a peer's GPU memory (the PEs of a host must share their PID and IPC namespaces):"
                        + " cuIpcOpenMemHandle");
        return address[0];
    }

    public synchronized void detach(Region region) {
        replace(region, new long[0]);
        for (Mapping mapping : Objects.requireNonNullElse(mappingsByRegion.remove(region.id()), List.<Mapping>of())) {
            if (--mapping.regions == 0) {
                mappings.remove(mapping.key);
                context.makeCurrent();
                Driver.check(Driver.cuIpcCloseMemHandle(mapping.address), "cuIpcCloseMemHandle");
            }
        }
    }

    private synchronized void replace(Region region, long[] parts) {
        long[][] copy = Arrays.copyOf(addresses, Math.max(addresses.length, region.id() + 1));
        Arrays.fill(copy, addresses.length, copy.length, new long[0]);
        copy[region.id()] = parts;
        addresses = copy;
    }

    public long address(Region region, int pe) {
        long[] parts = addresses[region.id()];
        if (parts.length == 0) {
            throw new IllegalStateException("the GPU memory of PE " + pe + " is no longer attached");
        }
        if (parts[pe] == 0) {
            throw new ShmemException("the GPU memory of PE " + pe
                    + " is on another host, which streams do not reach; use a blocking call");
        }
        return parts[pe];
    }

    /** Complete only once a region of the world team has been attached. */
    public synchronized Placement placement() {
        return new Placement(Arrays.stream(gpus).filter(Objects::nonNull).toList(), context.uuid, job.isOneJvm());
    }
}
