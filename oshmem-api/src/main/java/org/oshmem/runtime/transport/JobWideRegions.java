package org.oshmem.runtime.transport;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.waiting.Lookout;
import org.oshmem.spi.Region;

/** The regions of host memory that every PE holds and maps, so that any PE can watch them for another. */
public final class JobWideRegions implements Lookout.SharedRegions {
    /** Copied on every change, so that a lookout needs no lock and allocates nothing. */
    private volatile SymmetricRegion[] regions = {};

    synchronized void add(SymmetricRegion region) {
        SymmetricRegion[] more = Arrays.copyOf(regions, regions.length + 1);
        more[more.length - 1] = region;
        regions = more;
    }

    synchronized void remove(SymmetricRegion region) {
        SymmetricRegion[] all = regions;
        for (int i = all.length - 1; i >= 0; i--) {
            if (all[i] == region) {
                SymmetricRegion[] rest = Arrays.copyOf(all, all.length - 1);
                System.arraycopy(all, i + 1, rest, i, rest.length - i);
                regions = rest;
                return;
            }
        }
    }

    @Override
    public @Nullable Region holding(long address, int pe) {
        for (SymmetricRegion region : regions) {
            long start = requireNonNull(region.peers[pe]).address();
            if (address >= start && address < start + region.size()) {
                return region;
            }
        }
        return null;
    }

    @Override
    public @Nullable MemorySegment @Nullable [] parts(long key) {
        for (SymmetricRegion region : regions) {
            if (region.key() == key) {
                return region.peers;
            }
        }
        return null;
    }
}
