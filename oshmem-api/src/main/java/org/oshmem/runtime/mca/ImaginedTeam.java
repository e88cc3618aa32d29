package org.oshmem.runtime.mca;

import org.oshmem.MemorySpace;
import org.oshmem.spi.Group;

/**
 * A made-up team, for asking components what they would offer when there is no such team. Its members are assigned to
 * the hosts round-robin.
 */
public record ImaginedTeam(int nPes, int hosts) implements Group {
    @Override
    public int myPe() {
        return 0;
    }

    @Override
    public int hostOf(int pe) {
        return pe % hosts;
    }

    @Override
    public int islandOf(int pe) {
        return hostOf(pe);
    }

    @Override
    public boolean isMapped(MemorySpace space) {
        return hosts == 1;
    }
}
