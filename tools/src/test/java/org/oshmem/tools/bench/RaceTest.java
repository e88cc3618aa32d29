package org.oshmem.tools.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.oshmem.MemorySpace;
import org.oshmem.Shmem;

class RaceTest {
    /** A race throws if a result is wrong, as it would be if a case used the world's numbers. */
    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void everyCaseRunsOnTwoTeamsBesideAnIdlePe() {
        Shmem.run(5, shmem -> {
            Race.Track track = new Race.Track(shmem, false);
            int color = shmem.myPe() == 0 ? -1 : shmem.myPe() % 2;
            try (TrialTeam own = shmem.world()
                    .split(color, 0)
                    .map(team -> new TrialTeam(team, MemorySpace.HOST))
                    .orElse(null)) {
                for (Case kind : TeamCases.named(TeamCases.names(), false).values()) {
                    try (Race race = new Race(track, own, 2, kind, 64, List.of("basic"), 0)) {
                        assertThat(race.run(List.of("basic"), 1).get("basic")[0])
                                .isPositive();
                    }
                }
            }
        });
    }
}
