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
        for (int pe = 0, last = 0; pe < nPes; pe++) {
            int place = placeOf.applyAsInt(pe);
            of[pe] = pe > 0 && place == last ? of[pe - 1] : byPlace.computeIfAbsent(place, _ -> byPlace.size());
            last = place;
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
