package org.oshmem.tools.bench;

import java.util.LinkedHashMap;
import java.util.Map;
import org.oshmem.MemorySpace;
import org.oshmem.Team;
import org.oshmem.runtime.AlgorithmTrials;

/** A team on which algorithms are timed, with a copy of it for each algorithm. */
final class TrialTeam implements AutoCloseable {
    final AlgorithmTrials trials;

    private final Team team;
    private final Map<String, Team> copies = new LinkedHashMap<>();

    TrialTeam(Team team, MemorySpace space) {
        this.team = team;
        this.trials = new AlgorithmTrials(team, space);
    }

    int myPe() {
        return team.myPe();
    }

    /** Collective on the team. */
    Team using(String algorithm) {
        return copies.computeIfAbsent(algorithm, trials::teamUsing);
    }

    /** Closes the copies and the team itself. Collective on the team. */
    @Override
    public void close() {
        copies.values().forEach(Team::close);
        team.close();
    }
}
