package org.oshmem.runtime.mca;

import org.oshmem.MemorySpace;
import org.oshmem.spi.Group;

/**
 * A made-up team, for asking components what they would offer when there is no such team. Its members are assigned to
 * the hosts round-robin.
 *
 * @param islands the groups that map each other's GPU memory. They are fewer than the hosts if some of those are pretended.
 */
public record ImaginedTeam(int nPes, int hosts, int islands) implements Group {
    public ImaginedTeam(int nPes, int hosts) {
        this(nPes, hosts, hosts);
    }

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
        return pe % islands;
    }

    @Override
    public boolean isMapped(MemorySpace space) {
        return (space == MemorySpace.HOST ? hosts : islands) == 1;
    }
}
