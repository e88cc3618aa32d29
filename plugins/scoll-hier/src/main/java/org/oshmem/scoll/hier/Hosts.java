package org.oshmem.scoll.hier;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.oshmem.spi.Group;

/** A team's members, by host. Hosts are numbered in the order of their first members. */
final class Hosts {
    /** Each host's members, in order. */
    final int[][] members;

    /** By member: its host. {@code place} is its position in a list of all members that is sorted by host. */
    final int[] hostOf;

    final int[] place;

    /** By host: the {@link #place} of its leader, which is its first member. */
    final int[] start;

    final int maxHostSize;
    final int minHostSize;

    /** This member's host. {@code local} is its index among that host's members, and 0 for the leader. */
    final int mine;

    final int local;

    Hosts(Group group) {
        Map<Integer, List<Integer>> byHost = new LinkedHashMap<>();
        for (int pe = 0; pe < group.nPes(); pe++) {
            byHost.computeIfAbsent(group.hostOf(pe), _ -> new ArrayList<>()).add(pe);
        }
        members = byHost.values().stream()
                .map(list -> list.stream().mapToInt(pe -> pe).toArray())
                .toArray(int[][]::new);
        hostOf = new int[group.nPes()];
        place = new int[group.nPes()];
        start = new int[members.length];
        for (int host = 0, next = 0; host < members.length; host++) {
            start[host] = next;
            for (int pe : members[host]) {
                hostOf[pe] = host;
                place[pe] = next++;
            }
        }
        maxHostSize = Stream.of(members).mapToInt(each -> each.length).max().orElseThrow();
        minHostSize = Stream.of(members).mapToInt(each -> each.length).min().orElseThrow();
        mine = hostOf[group.myPe()];
        local = place[group.myPe()] - start[mine];
    }

    int count() {
        return members.length;
    }

    int size(int host) {
        return members[host].length;
    }

    int leader(int host) {
        return members[host][0];
    }

    /** The host {@code distance} ahead of this member's, wrapping around. A negative distance goes backwards. */
    int ahead(int distance) {
        return Math.floorMod(mine + distance, count());
    }
}
