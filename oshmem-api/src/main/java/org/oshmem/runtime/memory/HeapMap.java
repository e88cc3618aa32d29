package org.oshmem.runtime.memory;

import java.util.Collection;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.spi.Spml;

/**
 * Where a heap's addresses lie. A heap numbers its bytes in the same way on all PEs, so a peer can name an array by its
 * address. Look-ups take no lock and allocate nothing, so they are safe beside another thread's allocation.
 */
public final class HeapMap {
    /** A region's range of addresses. Gaps keep the free ranges of two regions apart. */
    static final class Chunk {
        final SymmetricRegion region;
        final long base;

        /** How many allocations lie in it. */
        long blocks;

        /** From this offset on, the memory has never been handed out, and is still zero. */
        long untouched;

        Chunk(SymmetricRegion region, long base) {
            this.region = region;
            this.base = base;
        }
    }

    private volatile Chunk[] chunks = {};

    /** The chunks must be in rising order. */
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

    /** Gets from the address at which a member says that a live array of its own lies. */
    public void get(Spml spml, AbstractSpan<?> dest, long index, long address, long bytes, int member) {
        Chunk chunk = chunkAt(address);
        spml.get(dest.memory, dest.at(index), chunk.region, address - chunk.base, bytes, member);
    }
}
