package org.oshmem.runtime.algorithm;

import org.oshmem.MemorySpace;
import org.oshmem.spi.Group;

/** Some members of a group, with numbers of their own. */
final class Part implements Group {
    private final Group whole;

    private final int[] members;
    private final int me;
    private final boolean mapsHostMemory;

    Part(Group whole, int[] members, int me, boolean mapsHostMemory) {
        this.whole = whole;

        this.members = members;
        this.me = me;
        this.mapsHostMemory = mapsHostMemory;
    }

    @Override
    public int myPe() {
        return me;
    }

    @Override
    public int nPes() {
        return members.length;
    }

    @Override
    public int worldPe(int pe) {
        return whole.worldPe(members[pe]);
    }

    @Override
    public int cacheOf(int pe) {
        return whole.cacheOf(members[pe]);
    }

    @Override
    public int numaOf(int pe) {
        return whole.numaOf(members[pe]);
    }

    @Override
    public int socketOf(int pe) {
        return whole.socketOf(members[pe]);
    }

    @Override
    public int hostOf(int pe) {
        return whole.hostOf(members[pe]);
    }

    @Override
    public int rackOf(int pe) {
        return whole.rackOf(members[pe]);
    }

    @Override
    public int islandOf(int pe) {
        return whole.islandOf(members[pe]);
    }

    @Override
    public boolean isCrowded() {
        return whole.isCrowded();
    }

    /** A subgroup makes no calls on device arrays, so for those the whole group's answer will do. */
    @Override
    public boolean isMapped(MemorySpace space) {
        return space == MemorySpace.HOST ? mapsHostMemory : whole.isMapped(space);
    }
}
