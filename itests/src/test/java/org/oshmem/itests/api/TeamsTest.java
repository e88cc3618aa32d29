package org.oshmem.itests.api;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oshmem.Aggregator;
import org.oshmem.Context;
import org.oshmem.Shmem;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;
import org.oshmem.TeamGrid;
import org.oshmem.itests.support.OnEveryRoute;
import org.oshmem.itests.support.TestJob;

class TeamsTest {
    private static List<Integer> worldPes(Shmem shmem, Team team) {
        return IntStream.range(0, team.nPes())
                .mapToObj(pe -> team.translatePe(pe, shmem.world()))
                .toList();
    }

    @OnEveryRoute
    void splitsCountInTheParentsNumbers(String settings) {
        TestJob.run(6, settings, shmem -> {
            int me = shmem.myPe();
            Optional<Team> even = shmem.world().splitStrided(0, 2, 3);
            assertThat(even.isPresent()).isEqualTo(me % 2 == 0);
            even.ifPresent(team -> {
                assertThat(team.myPe()).isEqualTo(me / 2);
                assertThat(List.of(
                                shmem.world().translatePe(1, team),
                                team.translatePe(3, team),
                                shmem.world().translatePe(4, team)))
                        .containsExactly(-1, -1, 2);
                assertThat(team.splitStrided(0, 2, 2).map(inner -> worldPes(shmem, inner)))
                        .isEqualTo(me == 2 ? Optional.empty() : Optional.of(List.of(0, 4)));
                TeamGrid grid = team.split2d(2);
                assertThat(worldPes(shmem, grid.x())).isEqualTo(me == 4 ? List.of(4) : List.of(0, 2));
                assertThat(worldPes(shmem, grid.y())).isEqualTo(me == 2 ? List.of(2) : List.of(0, 4));
            });
            shmem.world()
                    .splitStrided(3, -1, 4)
                    .flatMap(team -> team.splitStrided(0, 2, 2))
                    .ifPresent(team -> assertThat(worldPes(shmem, team)).containsExactly(3, 1));
            assertThat(shmem.world().splitStrided(5, 0, 1).isPresent()).isEqualTo(me == 5);
            assertThat(shmem.world().split2d(99).x().nPes()).isEqualTo(6);
        });
    }

    @Test
    void theSharedTeamIsThePesThatMapEachOther() {
        for (String settings : List.of("", TestJob.EMULATED)) {
            TestJob.run(3, settings, shmem -> {
                SymmetricInts array = shmem.mallocInts(3);
                int next = (shmem.myPe() + 1) % 3;
                assertThat(worldPes(shmem, shmem.shared()))
                        .isEqualTo(settings.isEmpty() ? List.of(0, 1, 2) : List.of(shmem.myPe()));
                shmem.ptr(array.slice(1, 2), next).ifPresent(theirs -> theirs.set(JAVA_INT, 0, 7));
                shmem.shared().sync();
                assertThat(array.segment().toArray(JAVA_INT)).containsExactly(0, settings.isEmpty() ? 7 : 0, 0);
                assertThat(shmem.shared().ptr(array, shmem.shared().myPe())).contains(array.segment());
            });
        }
    }

    @OnEveryRoute
    void aTeamsContextTakesItsNumbersAndClosesWithIt(String settings) {
        TestJob.run(3, settings, shmem -> {
            SymmetricLongs box = shmem.mallocLongs(2), mine = shmem.mallocLongs(1);
            mine.set(0, 10 + shmem.myPe());
            Team reversed = shmem.world().splitStrided(2, -1, 3).orElseThrow();
            Context context = reversed.createContext(), other = shmem.createContext();
            assertThat(List.of(context.team(), other.team(), shmem.team()))
                    .containsExactly(reversed, shmem.world(), shmem.world());
            context.sessionStart(2);
            context.put(box, mine, 1, shmem.myPe());
            context.sessionStop();
            context.peQuiet(shmem.myPe());
            other.p(box, 1, 5, shmem.myPe());
            other.close();
            assertThat(box.get(1)).as("closing completes").isEqualTo(5);
            reversed.sync();
            assertThat(box.get(0)).isEqualTo(12 - shmem.myPe());
            reversed.close();
            assertThatThrownBy(() -> context.put(box, mine, 1, 0)).hasMessageContaining("the context is closed");
            assertThatThrownBy(() -> other.put(box, mine, 1, 0)).hasMessageContaining("the context is closed");
            assertThatThrownBy(reversed::sync).hasMessageContaining("the team is closed");
        });
    }

    @Test
    void aMemberThatLeavesIsNamed() {
        assertThatThrownBy(() -> TestJob.run(
                        3,
                        "",
                        shmem -> shmem.world()
                                .splitStrided(1, 1, 2)
                                .filter(_ -> shmem.myPe() == 1)
                                .ifPresent(Team::sync)))
                .hasMessageContaining("PE 2 left the team");
    }

    @Test
    void anExceptionIsNotHeldUpByTheResourcesThatItCloses() {
        assertThatThrownBy(() -> TestJob.run(3, "", shmem -> {
                    try (Team team = shmem.world().split2d(3).x();
                            Aggregator _ = team.aggregator(1);
                            Context _ = team.createContext()) {
                        if (shmem.myPe() == 1) {
                            throw new IllegalStateException("boom");
                        }
                        shmem.barrierAll();
                    }
                }))
                .hasMessage("PE 1 threw java.lang.IllegalStateException: boom");
    }
}
