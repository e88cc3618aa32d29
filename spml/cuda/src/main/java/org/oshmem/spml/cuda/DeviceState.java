package org.oshmem.spml.cuda;

import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.oshmem.ShmemException;
import org.oshmem.spi.Group;
import org.oshmem.spi.Job;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spml.cuda.memory.DevicePool;
import org.oshmem.spml.cuda.memory.PeerMemory;
import org.oshmem.spml.cuda.stream.HostCopies;
import org.oshmem.spml.cuda.stream.KernelWatch;

/**
 * Writes and updates, in GPU memory, the structs of {@code oshmem_state.cuh} that tell kernels about their PE
 * ({@code State}) and its teams ({@code TeamState}).
 */
final class DeviceState {
    static final int VERSION = 1;
    static final int MAX_REGIONS = 2048;
    static final long TRANSFER = 48;
    static final long REGION_COUNT = 56;
    static final long REGIONS = 72;
    static final long REGION_BYTES = 32;
    static final long BYTES = REGIONS + MAX_REGIONS * REGION_BYTES + 4096 * Short.BYTES;
    static final int TUNING_WORDS = 5;
    static final int TEAM_WORDS = 7 + TUNING_WORDS;

    private final Job job;
    private final DevicePool pool;
    private final PeerMemory peers;
    private final HostCopies copies;
    private final IntPredicate maps;
    private final DevicePool.Piece memory;

    /** For each slot of the region table, the GPU array that holds every PE's address of that region. */
    private final List<DevicePool.Piece> peerAddresses = new ArrayList<>();

    private final Map<Region, Integer> slots = new ConcurrentHashMap<>();
    private final BitSet used = new BitSet();

    /**
     * Slots whose regions have been removed. They are cleared on the GPU only at the next {@link #add}, because regions
     * are also removed when a failed job closes, which must not wait for the GPU.
     */
    private final BitSet stale = new BitSet();

    /**
     * Allocates the {@code State} and fills in its header.
     *
     * @param maps whether kernels with this state reach a PE's memory by loads and stores
     * @param hasTransfer whether they reach the other PEs through a transfer; if not, they must not address those
     */
    DeviceState(
            Job job,
            DevicePool pool,
            PeerMemory peers,
            HostCopies copies,
            KernelWatch watch,
            IntPredicate maps,
            boolean hasTransfer) {
        this.job = job;
        this.pool = pool;
        this.peers = peers;
        this.copies = copies;
        this.maps = maps;
        this.memory = copies.zeroed(pool.allocate(BYTES));
        copies.write(
                address(),
                VERSION,
                job.myPe(),
                job.nPes(),
                peers.table.hasManyGpus() ? 1 : 0,
                hasTransfer ? 0 : 1,
                watch.address());
    }

    void setTransfer(long transfer) {
        copies.write(address() + TRANSFER, transfer);
    }

    /** The address of that PE's part of the region, plus the offset; 0 if kernels do not map that PE. */
    private long addressOn(int pe, Region region, long offset) {
        return maps.test(pe) ? peers.address(region, pe) + offset : 0;
    }

    long address() {
        return memory.address();
    }

    private long slotAddress(int slot) {
        return address() + REGIONS + slot * REGION_BYTES;
    }

    synchronized void add(Region region) {
        stale.stream().forEach(slot -> copies.write(slotAddress(slot), 0, 0));
        stale.clear();
        int slot = used.nextClearBit(0);
        if (slot == MAX_REGIONS) {
            throw new ShmemException("the GPU heap has grown by " + MAX_REGIONS
                    + " regions, which is the most that kernels can address");
        }
        if (slot == peerAddresses.size()) {
            peerAddresses.add(pool.allocate((long) Long.BYTES * job.nPes()));
        }
        long row = peerAddresses.get(slot).address();
        copies.write(
                row,
                IntStream.range(0, job.nPes())
                        .mapToLong(pe -> addressOn(pe, region, 0))
                        .toArray());
        copies.write(slotAddress(slot), region.address(), region.size(), row, region.id());
        copies.write(address() + REGION_COUNT, peerAddresses.size());
        used.set(slot);
        slots.put(region, slot);
    }

    synchronized void remove(Region region) {
        Integer slot = slots.remove(region);
        if (slot != null) {
            used.clear(slot);
            stale.set(slot);
        }
    }

    /** -1 unless the memory is a region of the heap. */
    int slotOf(Memory candidate) {
        return candidate instanceof Region region ? slots.getOrDefault(region, -1) : -1;
    }

    static long teamBytes(int nPes) {
        return Math.ceilDiv((TEAM_WORDS + 2L * nPes) * Long.BYTES, 256) * 256;
    }

    void writeTeam(Group group, Region region, long[] tuning) {
        if (tuning.length > TUNING_WORDS) {
            throw new ShmemException(
                    "an scoll component has " + tuning.length + " words of tuning; the limit is " + TUNING_WORDS);
        }
        long scratch = teamBytes(group.nPes());
        boolean mapsAll = IntStream.range(0, group.nPes()).map(group::worldPe).allMatch(maps);
        LongBuffer words = LongBuffer.allocate(TEAM_WORDS + 2 * group.nPes())
                .put(new long[] {
                    address(),
                    group.myPe(),
                    group.nPes(),
                    mapsAll ? 1 : 0,
                    region.address() + scratch,
                    region.id(),
                    scratch
                })
                .put(tuning)
                .position(TEAM_WORDS);
        for (int member = 0; member < group.nPes(); member++) {
            words.put(addressOn(group.worldPe(member), region, scratch)).put(group.worldPe(member));
        }
        copies.write(region.address(), words.array());
    }

    synchronized void close() {
        peerAddresses.forEach(DevicePool.Piece::close);
        memory.close();
    }
}
