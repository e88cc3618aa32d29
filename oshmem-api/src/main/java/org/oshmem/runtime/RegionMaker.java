package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.OutOfSymmetricMemoryException;
import org.oshmem.ShmemException;
import org.oshmem.spi.Transport;

/** Makes one region for each of some groups within an exchange: allocates, votes, attaches, and votes again. */
@SuppressWarnings("ArrayRecordComponent") // never compared
record RegionMaker(Fabric fabric, Exchange exchange, int[] holders) {
    /** Smaller regions fit in what {@link Headroom} keeps in reserve. */
    private static final long MIN_CHECKED_BYTES = 2 << 20;

    @Nullable
    SymmetricRegion make(long bytes, long alignment) {
        long key = exchange.nextKey();
        // Asked first, by all: a host that overcommits would grant the memory and then kill a process.
        int neighbours = fabric.pesOnThisHost;
        boolean worthAsking =
                fabric.space() == MemorySpace.HOST && (bytes + alignment) * neighbours >= MIN_CHECKED_BYTES;
        vote(worthAsking ? Headroom.ofThisHost().shortage(bytes + alignment, neighbours) : null);
        SymmetricRegion region = null;
        try {
            byte[] handles = {};
            String problem = null;
            try {
                if (holders.length > 0) {
                    region = fabric.newRegion(key, bytes, alignment);
                    handles = RegionHandles.export(region, fabric.transports());
                }
            } catch (ShmemException e) {
                problem = e.getMessage();
            }
            vote(problem);
            attach(
                    region,
                    exchange.gatherFrom(
                            IntStream.of(holders).filter(this::needsHandles).toArray(), handles));
            return region;
        } catch (RuntimeException e) {
            if (region != null) {
                fabric.destroyRegion(region);
            }
            throw e;
        }
    }

    private void vote(@Nullable String mine) {
        String problem = exchange.firstProblem(mine);
        if (problem != null) {
            throw new OutOfSymmetricMemoryException(problem);
        }
    }

    /** Fetching them would connect every PE to every other. */
    private boolean needsHandles(int member) {
        int pe = exchange.members().worldPe(member);
        return IntStream.range(0, fabric.transports().size())
                .anyMatch(i ->
                        fabric.attaches(i, pe) && !fabric.transports().get(i).attachesOnDemand());
    }

    private void attach(@Nullable SymmetricRegion region, Map<Integer, byte[]> gathered) {
        String problem = null;
        boolean mapsAll = true;
        try {
            for (int h = 0; region != null && h < holders.length; h++) {
                mapsAll &= attach(region, exchange.members().worldPe(holders[h]), gathered.get(holders[h]));
            }
        } catch (ShmemException e) {
            problem = e.getMessage();
        }
        vote(problem);
        boolean allMapped = !exchange.anyOf(!mapsAll);
        if (!allMapped) {
            fabric.noteUnmapped(exchange, region);
        }
        if (region != null) {
            region.finishSharing();
            region.isMappedByAll = allMapped;
            if (fabric.isMapped()) {
                region.allowDirectAtomics();
            }
        }
    }

    private boolean attach(SymmetricRegion region, int pe, byte @Nullable [] exported) {
        RegionHandles handles = exported == null ? null : RegionHandles.parse(exported);
        if (handles != null) {
            region.share(pe, handles.regionId());
        }
        for (int i = 0; i < fabric.transports().size(); i++) {
            Transport transport = fabric.transports().get(i);
            if (fabric.attaches(i, pe)) {
                transport.attach(
                        region,
                        pe,
                        transport.attachesOnDemand()
                                ? new byte[0]
                                : requireNonNull(handles).of(i));
            }
        }
        return fabric.map(region, pe);
    }
}
