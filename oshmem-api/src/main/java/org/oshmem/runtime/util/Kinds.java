package org.oshmem.runtime.util;

import org.oshmem.spi.Collective;

/** What each kind of collective reads and writes. */
public final class Kinds {
    private Kinds() {}

    public static int destBlocks(Collective kind, int members) {
        return kind == Collective.ALLTOALL
                        || kind == Collective.FCOLLECT
                        || kind == Collective.COLLECT
                        || kind == Collective.GATHER
                ? members
                : 1;
    }

    public static int sourceBlocks(Collective kind, int members) {
        return kind == Collective.ALLTOALL || kind == Collective.REDUCE_SCATTER || kind == Collective.SCATTER
                ? members
                : 1;
    }

    /** Whether only the root's source is read. */
    public static boolean isFromRoot(Collective kind) {
        return kind == Collective.BROADCAST || kind == Collective.SCATTER;
    }

    /** Whether only the root's dest is written. */
    public static boolean isToRoot(Collective kind) {
        return kind == Collective.GATHER || kind == Collective.REDUCE_TO;
    }

    /** A member may leave such a call before another has entered it. */
    public static boolean isRooted(Collective kind) {
        return isFromRoot(kind) || isToRoot(kind);
    }

    public static boolean reduces(Collective kind) {
        return kind == Collective.REDUCE
                || kind == Collective.REDUCE_TO
                || kind == Collective.REDUCE_SCATTER
                || isScan(kind);
    }

    /** Whether its blocks differ in size or have strides, so that a count and two places do not describe a call. */
    public static boolean isIrregular(Collective kind) {
        return kind == Collective.COLLECT || kind == Collective.ALLTOALLS || kind == Collective.ALLTOALLV;
    }

    public static boolean isScan(Collective kind) {
        return kind == Collective.INSCAN || kind == Collective.EXSCAN;
    }
}
