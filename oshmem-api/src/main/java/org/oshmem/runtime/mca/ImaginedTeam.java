package org.oshmem.runtime.mca;

import org.oshmem.MemorySpace;
import org.oshmem.spi.Group;

/** A team to ask components about when there is no job. Its members are dealt out to the hosts in turn. */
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
    public boolean isMapped(MemorySpace space) {
        return hosts == 1;
    }
}
