package org.oshmem.spml.cuda.memory;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.oshmem.ShmemException;
import org.oshmem.spi.Job;
import org.oshmem.spi.Region;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.driver.Driver;
import org.oshmem.spml.cuda.driver.Ipc;

/**
 * The address at which this PE reaches each PE's part of a region. PEs of one process use each other's addresses
 * directly; processes map each other's memory with CUDA IPC.
 */
public final class PeerMemory {
    /** In place of a slab's id, for memory that another transport has allocated. */
    private static final long NO_SLAB = 0;

    /** Identifies a peer's slab by its address in that peer's process. */
    private record Key(int pe, long address) {}

    /** A peer's slab that this PE holds on to, and the number of attached regions that lie in it. */
    private static final class Mapping {
        final Key key;
        final long address;
        final Runnable release;
        int regions;

        Mapping(Key key, long address, Runnable release) {
            this.key = key;
            this.address = address;
            this.release = release;
        }
    }

    public final PeerTable table;

    private final Job job;
    private final CudaContext context;
    private final Map<Key, Mapping> mappings = new HashMap<>();
    private final Map<Integer, List<Mapping>> mappingsByRegion = new HashMap<>();
    private volatile boolean hasFailed;

    /** Each PE's address of a region, by region id. Replaced whole, so that operations read it without a lock. */
    private volatile long[][] addresses = new long[0][];

    public PeerMemory(Job job, CudaContext context, PeerTable table) {
        this.job = job;
        this.context = context;
        this.table = table;
    }

    /** Whether this PE maps that PE's GPU memory. Known once the first region has been attached. */
    public boolean maps(int pe) {
        return table.maps(pe);
    }

    public byte[] export(Region region) {
        replace(region, new long[job.nPes()]);
        Slab slab = region.backing() instanceof DevicePool.Piece piece ? piece.slab() : null;
        long start = slab == null ? region.address() : slab.address;
        byte[] ipc = table.exportsHandles() ? Ipc.handleOf(context, start) : new byte[0];
        return ByteBuffer.allocate(1 + 3 * Long.BYTES + ipc.length)
                .put((byte) (table.hasAtomicLinks() ? 1 : 0))
                .putLong(start)
                .putLong(region.address() - start)
                .putLong(slab == null ? NO_SLAB : slab.id)
                .put(ipc)
                .array();
    }

    public synchronized void attach(Region region, int pe, byte[] exported) {
        ByteBuffer handle = ByteBuffer.wrap(exported);
        table.addMapped(pe, handle.get() != 0);
        long start = handle.getLong();
        long offset = handle.getLong();
        if (pe != job.myPe()) {
            Mapping mapping = mappings.computeIfAbsent(new Key(pe, start), key -> open(key, handle));
            mapping.regions++;
            mappingsByRegion
                    .computeIfAbsent(region.id(), _ -> new ArrayList<>())
                    .add(mapping);
            start = mapping.address;
        }
        addresses[region.id()][pe] = start + offset;
    }

    private Mapping open(Key key, ByteBuffer handle) {
        long id = handle.getLong();
        if (!table.isInThisProcess(key.pe())) {
            byte[] ipc = new byte[Driver.CU_IPC_HANDLE_SIZE];
            handle.get(ipc);
            long address = Ipc.open(context, ipc);
            return new Mapping(key, address, () -> Ipc.close(context, address));
        }
        if (id == NO_SLAB) {
            return new Mapping(key, key.address(), () -> {});
        }
        Slab slab = Slab.borrow(id);
        if (slab == null) {
            throw new ShmemException("PE " + key.pe() + " has already released its memory");
        }
        return new Mapping(key, key.address(), slab::release);
    }

    /** Says that the job has failed, so that its PEs no longer wait for each other before they free memory. */
    public void abort() {
        hasFailed = true;
    }

    public synchronized void detach(Region region) {
        replace(region, new long[0]);
        if (hasFailed && region.backing() instanceof DevicePool.Piece piece && table.isMappedByOtherProcesses()) {
            piece.slab().abandon();
        }
        for (Mapping mapping : Objects.requireNonNullElse(mappingsByRegion.remove(region.id()), List.<Mapping>of())) {
            if (--mapping.regions == 0) {
                mappings.remove(mapping.key);
                mapping.release.run();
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
            throw new ShmemException(
                    "the GPU memory of PE " + pe + " is not mapped, so streams do not reach it; use a blocking call");
        }
        return parts[pe];
    }
}
