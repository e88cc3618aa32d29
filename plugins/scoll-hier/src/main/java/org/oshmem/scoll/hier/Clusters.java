package org.oshmem.scoll.hier;

import java.util.HashMap;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/** A team's members by host, or by NUMA node. Clusters are numbered in the order of their first members. */
final class Clusters {
    /** By member: its cluster, and its number within that. */
    final int[] of;

    final int[] local;
    final int count;
    final int maxSize;

    Clusters(int nPes, IntUnaryOperator placeOf) {
        Map<Integer, Integer> byPlace = new HashMap<>();
        int[] sizes = new int[nPes];
        int most = 0;
        of = new int[nPes];
        local = new int[nPes];
        for (int pe = 0; pe < nPes; pe++) {
            Integer known = byPlace.putIfAbsent(placeOf.applyAsInt(pe), byPlace.size());
            of[pe] = known != null ? known : byPlace.size() - 1;
            local[pe] = sizes[of[pe]]++;
            most = Math.max(most, sizes[of[pe]]);
        }
        count = byPlace.size();
        maxSize = most;
    }

    boolean areEqual() {
        return (long) count * maxSize == of.length;
    }
}
