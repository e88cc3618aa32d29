package org.oshmem.runtime.transport;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.OutOfSymmetricMemoryException;
import org.oshmem.ShmemException;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.spi.Transport;

/** Makes one region for each of some groups within a gather: allocates, votes, attaches, and votes again. */
@SuppressWarnings("ArrayRecordComponent") // never compared
record RegionMaker(SpaceTransports inSpace, SetupGather gather, int[] holders) {
    /** Smaller regions fit in what {@link FreeMemory} keeps in reserve. */
    private static final long MIN_CHECKED_BYTES = 2 << 20;

    @Nullable
    SymmetricRegion make(long bytes, long alignment) {
        long key = gather.nextKey();
        // Asked first, by all: a host that overcommits would grant the memory and then kill a process.
        int neighbours = inSpace.pesOnThisHost;
        boolean worthAsking =
                inSpace.space() == MemorySpace.HOST && (bytes + alignment) * neighbours >= MIN_CHECKED_BYTES;
        vote(worthAsking ? FreeMemory.ofThisHost().shortage(bytes + alignment, neighbours) : null);
        SymmetricRegion region = null;
        try {
            byte[] handles = {};
            String problem = null;
            try {
                if (holders.length > 0) {
                    region = inSpace.newRegion(key, bytes, alignment);
                    handles = RegionHandles.export(region, inSpace.transports());
                }
            } catch (ShmemException e) {
                problem = e.getMessage();
            }
            vote(problem);
            attach(
                    region,
                    gather.gatherFrom(
                            IntStream.of(holders).filter(this::needsHandles).toArray(), handles));
            return region;
        } catch (RuntimeException e) {
            if (region != null) {
                inSpace.destroyRegion(region);
            }
            throw e;
        }
    }

    private void vote(@Nullable String mine) {
        String problem = gather.firstProblem(mine);
        if (problem != null) {
            throw new OutOfSymmetricMemoryException(problem);
        }
    }

    /** Fetching them would connect every PE to every other. */
    private boolean needsHandles(int member) {
        int pe = gather.members().worldPe(member);
        return IntStream.range(0, inSpace.transports().size())
                .anyMatch(i ->
                        inSpace.attaches(i, pe) && !inSpace.transports().get(i).attachesOnDemand());
    }

    private void attach(@Nullable SymmetricRegion region, Map<Integer, byte[]> gathered) {
        String problem = null;
        boolean mapsAll = true;
        try {
            for (int h = 0; region != null && h < holders.length; h++) {
                mapsAll &= attach(region, gather.members().worldPe(holders[h]), gathered.get(holders[h]));
            }
        } catch (ShmemException e) {
            problem = e.getMessage();
        }
        vote(problem);
        boolean allMapped = !gather.anyOf(!mapsAll);
        if (!allMapped) {
            inSpace.noteUnmapped(gather, region);
        }
        if (region != null) {
            region.finishSharing();
            region.isMappedByAll = allMapped;
            if (inSpace.isMapped()) {
                region.allowDirectAtomics();
            }
        }
    }

    private boolean attach(SymmetricRegion region, int pe, byte @Nullable [] exported) {
        RegionHandles handles = exported == null ? null : RegionHandles.parse(exported);
        if (handles != null) {
            region.share(pe, handles.regionId());
        }
        for (int i = 0; i < inSpace.transports().size(); i++) {
            Transport transport = inSpace.transports().get(i);
            if (inSpace.attaches(i, pe)) {
                transport.attach(
                        region,
                        pe,
                        transport.attachesOnDemand()
                                ? new byte[0]
                                : requireNonNull(handles).of(i));
            }
        }
        return inSpace.map(region, pe);
    }
}
