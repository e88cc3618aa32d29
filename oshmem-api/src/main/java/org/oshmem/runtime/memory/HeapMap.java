package org.oshmem.runtime.memory;

import java.util.Collection;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.spi.Spml;

/**
 * Translates <em>heap addresses</em> to regions and offsets. A heap address numbers the bytes of all the heap's regions
 * in one sequence that is the same on all PEs, so a PE can tell a peer where an array lies with one {@code long}.
 * Look-ups take no lock and allocate nothing, and may run while another thread allocates.
 */
public final class HeapMap {
    /**
     * One region and its first heap address. The heap leaves gaps between chunks, so that the free list never joins
     * ranges of two regions.
     */
    static final class Chunk {
        final SymmetricRegion region;
        final long base;

        /** How many allocations lie in it. */
        long blocks;

        /** From this offset on, the memory has never been handed out, and is still zero. */
        long zeroFrom;

        Chunk(SymmetricRegion region, long base) {
            this.region = region;
            this.base = base;
        }
    }

    private volatile Chunk[] chunks = {};

    /** Replaces the chunks, which must be in rising order of address. */
    void publish(Collection<Chunk> all) {
        chunks = all.toArray(new Chunk[0]);
    }

    Chunk chunkAt(long address) {
        Chunk[] all = chunks;
        int index = all.length - 1;
        while (all[index].base > address) {
            index--;
        }
        return all[index];
    }

    /** Reads from a member's heap, at the heap address of a live array that the member has sent to this PE. */
    public void get(Spml spml, AbstractSpan<?> dest, long index, long address, long bytes, int member) {
        Chunk chunk = chunkAt(address);
        spml.get(dest.memory, dest.at(index), chunk.region, address - chunk.base, bytes, member);
    }
}
