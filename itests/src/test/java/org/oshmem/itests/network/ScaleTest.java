package org.oshmem.itests.network;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.Op;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;
import org.oshmem.itests.fake.EmulatedComponent;
import org.oshmem.itests.fake.MirrorComponent;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.simulation.Model;
import org.oshmem.runtime.simulation.SimulatedTeam;
import org.oshmem.spi.Collective;

/** Checks the formulas of {@code docs/cluster.md} against counts from small jobs, and from one PE of large ones. */
class ScaleTest {
    private static long postsOfEach(int n, BiConsumer<Team, SymmetricLongs> call) {
        EmulatedComponent.POSTS.set(0);
        TestJob.run(n, TestJob.EMULATED, shmem -> call.accept(shmem.world(), shmem.mallocLongs(2L * n)));
        assertThat(EmulatedComponent.POSTS.get() % n).isZero();
        return EmulatedComponent.POSTS.get() / n;
    }

    @ParameterizedTest
    @CsvSource({"2,1,1", "8,3,7", "32,5,5"})
    void messagesOfACollective(int n, int rounds, int exchanges) {
        assertThat(postsOfEach(n, (team, _) -> team.sync())).isEqualTo(rounds);
        assertThat(postsOfEach(n, (team, array) -> team.broadcast(array, array, 1, 1)))
                .isEqualTo(rounds);
        assertThat(postsOfEach(n, (team, array) -> team.reduce(Op.SUM, array, array, 1)))
                .isEqualTo(rounds);
        assertThat(postsOfEach(n, (team, array) -> team.alltoall(array.slice(n, n), array, 1)))
                .isEqualTo(exchanges);
        assertThat(postsOfEach(n, (team, array) -> team.fcollect(array.slice(n, n), array, 1)))
                .isEqualTo(exchanges);
    }

    /** Prints the most messages that a PE sends to other hosts in some calls of 8 bytes. It takes PEs and hosts in pairs. */
    public static final class Simulated {
        private Simulated() {}

        public static void main(String[] sizes) {
            Registry registry = Registry.load();
            for (int i = 0; i < sizes.length; i += 2) {
                int nPes = Integer.parseInt(sizes[i]), hosts = Integer.parseInt(sizes[i + 1]);
                try (SimulatedTeam team =
                        new SimulatedTeam(registry, List.of(), Model.of(registry.base()), nPes, hosts)) {
                    System.out.println(Stream.of(
                                    Collective.BARRIER,
                                    Collective.BROADCAST,
                                    Collective.REDUCE,
                                    Collective.FCOLLECT,
                                    Collective.ALLTOALL)
                            .map(kind -> team.time(kind, 8, 1, Double.MAX_VALUE).messages())
                            .toList());
                }
            }
        }
    }

    @Test
    void messagesOfACollectiveInSimulatedJobs() throws Exception {
        String options = "-n 1 --threads -Doshmem.simulation=true -Djdk.virtualThreadScheduler.parallelism=1";
        Run.Result result = new Run(Run.program(options, Simulated.class, 1024, 32, 1024, 256)).await();
        assertThat(result.assertQuietSuccess().lines())
                .containsExactly("[5.0, 5.0, 5.0, 5.0, 31.0]", "[8.0, 8.0, 8.0, 8.0, 8.0]");
    }

    @ParameterizedTest
    @ValueSource(ints = {64, 100, 150})
    void symmetricMemoryOfAPe(int n) {
        EmulatedComponent.EXPORTED_BYTES.set(0);
        TestJob.run(n, TestJob.EMULATED, _ -> {});
        assertThat(EmulatedComponent.EXPORTED_BYTES.get() / 1024.0 / n)
                .as("KiB")
                .isCloseTo(2460 + 6.0 * n, within(20.0));
    }

    private static long kibibytesOfOnePe(int n) {
        MirrorComponent.EXPORTED_BYTES.set(0);
        MirrorComponent.start(n, 100).close();
        return MirrorComponent.EXPORTED_BYTES.get() >> 10;
    }

    @Test
    void symmetricMemoryOfAPeInALargeJob() {
        assertThat(kibibytesOfOnePe(1000) / 1024.0).as("MiB").isCloseTo(4.5 + 0.19, within(0.3));
        assertThat(kibibytesOfOnePe(100_000) / 1024.0).as("MiB").isCloseTo(4.5 + 18.5, within(1.0));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 5, 9})
    void startUpTraffic(int n) throws Exception {
        AtomicLong gathers = new AtomicLong(), bytes = new AtomicLong();
        Consumer<byte[]> counter = mine -> {
            gathers.incrementAndGet();
            bytes.addAndGet(mine.length);
        };
        assertThat(EmbeddingTest.run(n, "ucx", counter, _ -> {})).containsOnlyNulls();
        assertThat(gathers).hasValue(2L * n);
        assertThat(bytes.get() / n).isBetween(64L, 512L);
    }
}
