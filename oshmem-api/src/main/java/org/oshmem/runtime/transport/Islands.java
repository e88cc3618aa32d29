package org.oshmem.runtime.transport;

import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.util.Members;

/** The groups of PEs within which all map each other's GPU memory. */
public final class Islands {
    /** No PE maps any memory, not even its own. */
    static final Islands NONE = new Islands(new int[0]);

    /** For each PE, the lowest PE of its island. */
    private final int[] lowest;

    private Islands(int[] lowest) {
        this.lowest = lowest;
    }

    /**
     * Agrees on the islands. Collective on the world. If what the PEs map does not fall into disjoint groups, none of it
     * counts.
     */
    static Islands agreeOn(SetupGather world, IntPredicate maps) {
        int size = world.members().size();
        int mine = IntStream.range(0, size).filter(maps).findFirst().orElse(-1);
        List<String> answers = world.allGather(Integer.toString(mine));
        int[] lowest = answers.stream().mapToInt(Integer::parseInt).toArray();
        boolean mapsMyIsland = IntStream.range(0, size).allMatch(pe -> lowest[pe] != mine || maps.test(pe));
        return world.anyOf(!mapsMyIsland) ? NONE : new Islands(lowest);
    }

    public int of(int worldPe) {
        return this == NONE ? worldPe : lowest[worldPe];
    }

    boolean holdsAll(Members members) {
        return this != NONE
                && IntStream.of(members.worldPes()).allMatch(pe -> lowest[pe] == lowest[members.worldPe(0)]);
    }
}
