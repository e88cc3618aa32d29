package org.oshmem.spi;

import java.util.List;
import org.oshmem.MemorySpace;
import org.oshmem.Team;
import org.oshmem.device.StreamTeam;

/**
 * A kind of collective, for which a {@link Candidate} offers an algorithm. It is not an enum because later releases
 * will add kinds; compare with {@code ==}.
 */
public final class Collective {
    /**
     * Returns once every member has entered it. It serves both {@link Team#sync} and {@link Team#barrier}; for the
     * latter, the runtime has already completed the caller's puts.
     */
    public static final Collective BARRIER = new Collective("barrier");

    /** {@link Team#alltoall}, and {@link Team#alltoalls} when both strides are 1. */
    public static final Collective ALLTOALL = new Collective("alltoall");

    /** {@link Team#alltoalls} with a stride other than 1. */
    public static final Collective ALLTOALLS = new Collective("alltoalls");

    /** {@link Team#broadcast}. */
    public static final Collective BROADCAST = new Collective("broadcast");

    /** {@link Team#fcollect}. */
    public static final Collective FCOLLECT = new Collective("fcollect");

    /** {@link Team#collect}. The runtime has already exchanged the members' counts: see {@link Call#blockStart}. */
    public static final Collective COLLECT = new Collective("collect");

    /** {@link Team#reduce}. */
    public static final Collective REDUCE = new Collective("reduce");

    /** {@link Team#reduceScatter}. */
    public static final Collective REDUCE_SCATTER = new Collective("reduce_scatter");

    /** {@link Team#inscan}. */
    public static final Collective INSCAN = new Collective("inscan");

    /** {@link Team#exscan}. */
    public static final Collective EXSCAN = new Collective("exscan");

    /**
     * {@link Team#alltoallv} on host arrays, for which see {@link Call#blocks}; and {@link StreamTeam#alltoallv} on device
     * arrays, for which see {@link Call#counts}.
     */
    public static final Collective ALLTOALLV = new Collective("alltoallv");

    /**
     * {@link Team#gather}. Each member's source holds its block, and {@link Call#blockStart} says where that goes in the
     * root's destination. The blocks may differ in size. The other members' destinations must be left alone.
     */
    public static final Collective GATHER = new Collective("gather");

    /**
     * {@link Team#scatter}. {@link Call#blockStart} says where each member's block lies in the root's source, and it goes
     * to the start of that member's destination. The blocks may differ in size.
     */
    public static final Collective SCATTER = new Collective("scatter");

    /** {@link Team#reduceTo}. The destinations of the members other than the root must be left alone. */
    public static final Collective REDUCE_TO = new Collective("reduce_to");

    private static final List<Collective> ALL = List.of(
            BARRIER,
            ALLTOALL,
            ALLTOALLS,
            BROADCAST,
            FCOLLECT,
            COLLECT,
            REDUCE,
            REDUCE_SCATTER,
            INSCAN,
            EXSCAN,
            ALLTOALLV,
            GATHER,
            SCATTER,
            REDUCE_TO);
    private static int made;

    private final String name;
    private final int index = made++;

    private Collective(String name) {
        this.name = name;
    }

    /** Returns every kind that this release has. */
    public static List<Collective> all() {
        return ALL;
    }

    /** Returns the kinds that exist for arrays in a memory space. In this release those are all. */
    public static List<Collective> in(MemorySpace space) {
        return ALL;
    }

    /** Returns this kind's position in {@link #all}, for use as a table index. */
    public int index() {
        return index;
    }

    @Override
    public String toString() {
        return name;
    }
}
