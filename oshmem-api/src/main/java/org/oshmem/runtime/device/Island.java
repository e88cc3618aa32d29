package org.oshmem.runtime.device;

import java.util.Collections;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.oshmem.MemorySpace;
import org.oshmem.spi.Group;

/** The members of a team that map this PE's GPU memory, numbered among themselves. */
final class Island implements Group {
    static final int ELSEWHERE = -1;

    private final Group team;
    private final int[] members;
    private final int[] numbers;

    Island(Group team) {
        this.team = team;
        this.members = IntStream.range(0, team.nPes())
                .filter(member -> team.islandOf(member) == team.islandOf(team.myPe()))
                .toArray();
        this.numbers = IntStream.range(0, team.nPes()).map(_ -> ELSEWHERE).toArray();
        for (int number = 0; number < members.length; number++) {
            numbers[members[number]] = number;
        }
    }

    /** The size of the team's largest island. */
    static int largestOf(Group team) {
        return Math.toIntExact(Collections.max(IntStream.range(0, team.nPes())
                .boxed()
                .collect(Collectors.groupingBy(team::islandOf, Collectors.counting()))
                .values()));
    }

    /** The number here of a member of the team, or {@link #ELSEWHERE}. */
    int numberOf(int member) {
        return numbers[member];
    }

    @Override
    public int myPe() {
        return numbers[team.myPe()];
    }

    @Override
    public int nPes() {
        return members.length;
    }

    @Override
    public int worldPe(int pe) {
        return team.worldPe(members[pe]);
    }

    @Override
    public boolean isMapped(MemorySpace space) {
        return space == MemorySpace.DEVICE || team.isMapped(space);
    }
}
