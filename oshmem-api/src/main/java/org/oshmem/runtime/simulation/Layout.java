package org.oshmem.runtime.simulation;

import org.oshmem.MemorySpace;
import org.oshmem.spi.Group;

/** A simulated team as one member sees it. Consecutive members share a host, as under most launchers. */
record Layout(int myPe, int nPes, int hosts, Model model) implements Group {
    int firstOn(int host) {
        return (int) Math.ceilDiv((long) host * nPes, hosts);
    }

    @Override
    public int cacheOf(int pe) {
        return numaOf(pe);
    }

    @Override
    public int numaOf(int pe) {
        int first = firstOn(hostOf(pe));
        return first + (pe - first) % model.nodesPerHost();
    }

    @Override
    public int socketOf(int pe) {
        return numaOf(pe);
    }

    @Override
    public int hostOf(int pe) {
        return (int) ((long) pe * hosts / nPes);
    }

    @Override
    public int rackOf(int pe) {
        return hostOf(pe) % model.rackCount();
    }

    @Override
    public boolean isMapped(MemorySpace space) {
        return space == MemorySpace.HOST && hosts == 1;
    }
}
