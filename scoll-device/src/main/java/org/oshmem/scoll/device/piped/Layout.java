package org.oshmem.scoll.device.piped;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.oshmem.spi.Group;

/**
 * A team's islands. Every member has a <em>delegate</em> on each island, which exchanges with it whatever that island as
 * a whole needs. The delegates are dealt out evenly, so that all GPUs and network cards carry their share. On its own
 * island a member is its own delegate.
 */
final class Layout {
    final int me;
    final int size;

    /** The members of each island, in their order. */
    final int[][] islands;

    /** The members of this island. */
    final int[] mates;

    /** The size of the largest island. */
    final int mostMates;

    /** The most members that any one stands in for. */
    final int mostDelegated;

    private final int[] islandOf;
    private final int[] rankOf;
    private final int[] myPlaces;

    /** For each of the mates, the members whose delegate it is, in their order. */
    private final int[][] delegated;

    Layout(Group group) {
        this.me = group.myPe();
        this.size = group.nPes();
        Map<Integer, List<Integer>> byIsland = new LinkedHashMap<>();
        for (int member = 0; member < size; member++) {
            byIsland.computeIfAbsent(group.islandOf(member), _ -> new ArrayList<>())
                    .add(member);
        }
        this.islands = byIsland.values().stream()
                .map(members -> members.stream().mapToInt(member -> member).toArray())
                .toArray(int[][]::new);
        this.islandOf = new int[size];
        this.rankOf = new int[size];
        for (int island = 0; island < islands.length; island++) {
            for (int rank = 0; rank < islands[island].length; rank++) {
                islandOf[islands[island][rank]] = island;
                rankOf[islands[island][rank]] = rank;
            }
        }
        this.mates = islands[islandOf[me]];
        this.delegated = IntStream.of(mates)
                .mapToObj(mate -> IntStream.range(0, size)
                        .filter(member -> delegate(islandOf[me], member) == mate)
                        .toArray())
                .toArray(int[][]::new);
        int[] loads = new int[size];
        this.myPlaces = new int[islands.length];
        for (int island = 0; island < islands.length; island++) {
            for (int member = 0; member < size; member++) {
                int place = loads[delegate(island, member)]++;
                myPlaces[island] = member == me ? place : myPlaces[island];
            }
        }
        this.mostDelegated = IntStream.of(loads).max().orElseThrow();
        this.mostMates = IntStream.of(rankOf).max().orElseThrow() + 1;
    }

    int islandOf(int member) {
        return islandOf[member];
    }

    /** A member's number within its island. */
    int rankOf(int member) {
        return rankOf[member];
    }

    int delegate(int island, int member) {
        int[] members = islands[island];
        // Where islands differ in size, the shift keeps the small ones from all choosing the first members of a large
        // one.
        int shift = members.length > islands[islandOf[member]].length
                ? islandOf[member] * islands[islandOf[member]].length
                : 0;
        return members[(rankOf[member] + shift) % members.length];
    }

    /** This member's index among those that its delegate on that island stands in for. */
    int myPlaceAtDelegate(int island) {
        return myPlaces[island];
    }

    /** The members for which one of the mates stands in on this island, itself included. */
    int[] delegatedTo(int mate) {
        return delegated[rankOf[mate]];
    }
}
