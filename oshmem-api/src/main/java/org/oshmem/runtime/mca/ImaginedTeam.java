package org.oshmem.runtime.mca;

import org.oshmem.MemorySpace;
import org.oshmem.spi.Group;

/**
 * A made-up team, for asking components what they would offer when there is no such team. Its members are assigned to
 * the hosts round-robin, and so are a host's members to its NUMA nodes, and the hosts to the racks.
 *
 * @param islands the groups that map each other's GPU memory. They are fewer than the hosts if some of those are pretended.
 */
public record ImaginedTeam(int nPes, int hosts, int islands, int nodesPerHost, int racks) implements Group {
    public ImaginedTeam(int nPes, int hosts) {
        this(nPes, hosts, hosts, 1, 1);
    }

    /** The same members, with two NUMA nodes on each host and two racks. */
    ImaginedTeam divided() {
        return new ImaginedTeam(nPes, hosts, islands, 2, 2);
    }

    @Override
    public int myPe() {
        return 0;
    }

    @Override
    public int cacheOf(int pe) {
        return numaOf(pe);
    }

    @Override
    public int numaOf(int pe) {
        return (int) (pe % ((long) hosts * nodesPerHost));
    }

    @Override
    public int socketOf(int pe) {
        return numaOf(pe);
    }

    @Override
    public int hostOf(int pe) {
        return pe % hosts;
    }

    @Override
    public int rackOf(int pe) {
        return hostOf(pe) % racks;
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
