package org.oshmem.runtime.transport;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.OutOfSymmetricMemoryException;
import org.oshmem.ShmemException;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.util.LibraryThread;
import org.oshmem.spi.Transport;

/**
 * The collective steps that make a region: check that there is room, allocate, exchange handles and attach. A vote follows
 * each step that can fail, so that all members throw together.
 *
 * @param gather the PEs that take part. They may form several groups, each of which gets a region of its own.
 * @param holders the members of the gather that are in this PE's group; empty if this PE gets no region
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record RegionMaker(SpaceTransports spaceTransports, SetupGather gather, int[] holders) {
    @Nullable
    SymmetricRegion make(long bytes, long alignment) {
        long key = gather.nextKey();
        RoomCheck roomCheck = spaceTransports.roomCheck;
        String shortage = roomCheck == null ? null : roomCheck.firstProblem(gather, holders, bytes);
        if (shortage != null) {
            throw new OutOfSymmetricMemoryException(shortage);
        }
        SymmetricRegion region = null;
        try {
            byte[] handles = {};
            String problem = null;
            try {
                if (holders.length > 0) {
                    SymmetricRegion own = LibraryThread.adoptingThreads(() ->
                            spaceTransports.newRegion(key, gather.members().worldPe(holders[0]), bytes, alignment));
                    region = own;
                    handles = LibraryThread.adoptingThreads(
                            () -> RegionHandles.export(own, spaceTransports.transports()));
                }
            } catch (ShmemException e) {
                problem = e.getMessage();
            }
            throwIfAnyFailed(problem);
            attach(region, gather.gatherInOrder(thoseWithHandles(), handles));
            return region;
        } catch (RuntimeException e) {
            if (region != null) {
                spaceTransports.destroyRegion(region);
            }
            throw e;
        }
    }

    private void throwIfAnyFailed(@Nullable String mine) {
        String problem = gather.firstProblem(mine);
        if (problem != null) {
            throw new OutOfSymmetricMemoryException(problem);
        }
    }

    /** The holders whose handles {@link #attachAll} needs. */
    int[] thoseWithHandles() {
        int[] those = new int[holders.length];
        int count = 0;
        for (int holder : holders) {
            those[count] = holder;
            count += needsHandles(holder) ? 1 : 0;
        }
        return count == holders.length ? holders : Arrays.copyOf(those, count);
    }

    /**
     * Whether a transport needs that member's handles now. The others are not fetched, because that would connect every
     * PE to every other.
     */
    private boolean needsHandles(int member) {
        int pe = gather.members().worldPe(member);
        List<Transport> transports = spaceTransports.transports();
        for (int i = 0; i < transports.size(); i++) {
            if (spaceTransports.attaches(i, pe) && !transports.get(i).attachesOnDemand()) {
                return true;
            }
        }
        return false;
    }

    private void attach(@Nullable SymmetricRegion region, List<byte[]> gathered) {
        String problem = null;
        boolean mapsAll = true;
        try {
            mapsAll = region == null || LibraryThread.adoptingThreads(() -> attachAll(region, gathered));
        } catch (ShmemException e) {
            problem = e.getMessage();
        }
        boolean allMapped = !gather.anyOf(problem != null || !mapsAll);
        if (!allMapped) {
            throwIfAnyFailed(problem);
        }
        finish(region, allMapped);
    }

    /** Once every member has attached its region. {@code allMapped} says whether each maps all parts of it. */
    void finish(@Nullable SymmetricRegion region, boolean allMapped) {
        if (!allMapped) {
            spaceTransports.noteUnmapped();
        }
        if (region != null) {
            region.finishSharing();
            for (Transport transport : spaceTransports.transports()) {
                transport.finishAttaching(region);
            }
            region.isMappedByAll = allMapped;
            if (allMapped && region.space() == MemorySpace.HOST && holders.length == region.peers.length) {
                spaceTransports.jobWide.add(region);
            }
            if (spaceTransports.isMapped()) {
                region.allowDirectAtomics();
            }
        }
    }

    /** Returns whether every holder's part is mapped. {@code handles} are those of {@link #thoseWithHandles}. */
    boolean attachAll(SymmetricRegion region, List<byte[]> handles) {
        Iterator<byte[]> next = handles.iterator();
        Function<byte[], RegionHandles> parser = new RunParser<>(RegionHandles::parse);
        boolean mapsAll = true;
        for (int holder : holders) {
            mapsAll &= attach(
                    region, gather.members().worldPe(holder), needsHandles(holder) ? parser.apply(next.next()) : null);
        }
        return mapsAll;
    }

    /** Attaches one PE's part, and returns whether it is mapped. {@code handles} is null if they were not fetched. */
    private boolean attach(SymmetricRegion region, int pe, @Nullable RegionHandles handles) {
        if (handles != null) {
            region.share(pe, handles.regionId());
        }
        for (int i = 0; i < spaceTransports.transports().size(); i++) {
            Transport transport = spaceTransports.transports().get(i);
            if (spaceTransports.attaches(i, pe)) {
                transport.attach(
                        region,
                        pe,
                        transport.attachesOnDemand()
                                ? new byte[0]
                                : requireNonNull(handles).of(i));
            }
        }
        return spaceTransports.map(region, pe);
    }
}
