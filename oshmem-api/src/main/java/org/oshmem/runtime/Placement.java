package org.oshmem.runtime;

import java.util.stream.IntStream;
import org.oshmem.Team;
import org.oshmem.runtime.team.RuntimeTeam;

/** Tells the tools where a team's members are. */
public final class Placement {
    private Placement() {}

    /** Returns a number for each member that identifies its host, as rules and algorithms see it. */
    public static int[] hostsOf(Team team) {
        return IntStream.range(0, team.nPes())
                .map(((RuntimeTeam) team).core::hostOf)
                .toArray();
    }

    /** The same for each member's rack. */
    public static int[] racksOf(Team team) {
        return IntStream.range(0, team.nPes())
                .map(((RuntimeTeam) team).core::rackOf)
                .toArray();
    }
}
