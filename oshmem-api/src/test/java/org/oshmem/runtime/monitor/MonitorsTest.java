package org.oshmem.runtime.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Settings;
import org.oshmem.runtime.TestPe;
import org.oshmem.runtime.mca.Selection;
import org.oshmem.runtime.mca.TestRegistry;
import org.oshmem.runtime.memory.LongArray;
import org.oshmem.runtime.transport.Router;
import org.oshmem.runtime.util.Members;
import org.oshmem.runtime.util.Resources;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Group;
import org.oshmem.spi.Job;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Monitor;
import org.oshmem.spi.MonitorComponent;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;

class MonitorsTest {
    private static MonitorComponent component(Monitor monitor) {
        return new MonitorComponent() {
            @Override
            public String name() {
                return "watcher";
            }

            @Override
            public Offer<Monitor> query(Job job, Settings settings) {
                return Offer.of(1, () -> monitor);
            }
        };
    }

    private static Monitors open(TestPe pe, Monitor monitor) {
        return Monitors.open(
                TestRegistry.of(Map.of(), List.of(component(monitor))), pe.transports, pe.health, new Resources());
    }

    @Test
    void aJobWithoutMonitorsHasNoObjectForThem() {
        TestPe.run(
                1,
                pe -> assertThat(Monitors.open(pe.registry, pe.transports, pe.health, new Resources()))
                        .isNull());
    }

    @Test
    void anOperationIsReportedOnceWithItsWorldPeAndTotalBytes() {
        TestPe.run(2, pe -> {
            List<String> events = new ArrayList<>();
            Members reversed = pe.world.members.select(new int[] {1, 0});
            Spml spml = new MonitoredSpml(
                    new Router(pe.routes, reversed),
                    reversed,
                    open(pe, event -> events.add(event.name() + " " + event.peer() + " " + event.bytes())));
            Region region = pe.newRegion(128);
            Memory local = Memory.of(MemorySegment.ofArray(new long[8]));
            spml.putStrided(region, 0, 16, local, 0, 8, 8, 3, 0);
            spml.getNbi(local, 0, region, 0, 5, 1);
            spml.putSignal(region, 0, local, 0, 16, AtomicOp.ADD, region, 64, 1, 0);
            spml.postAtomic(AtomicOp.ADD, region, 72, 4, 1, 1);
            spml.quiet();
            assertThat(events).containsExactly("put 1 24", "get 0 5", "put 1 16", "atomic 0 4", "quiet -1 0");
        });
    }

    private static Selection.Choice choice(String name) {
        return new Selection.Choice("c", 1, Candidate.of(name, Collective.BARRIER, _ -> null));
    }

    @Test
    void aCallCountsForTheLastAlgorithmOfItsTeamThatItWasPassedOnTo() {
        TestPe.run(1, pe -> {
            List<String> events = new ArrayList<>();
            Monitors monitors = open(pe, event -> events.add(event.teamId() + " " + event.algorithm()));
            Supplier<ObservedTeam> team = () -> new ObservedTeam(pe.world, 0, () -> 1);
            ObservedTeam other = new ObservedTeam(
                    (Group) Proxy.newProxyInstance(
                            Group.class.getClassLoader(),
                            new Class<?>[] {Group.class},
                            (self, _, arguments) -> self == arguments[0]),
                    7,
                    () -> 1);
            Algorithm idle = _ -> {};
            Algorithm third = monitors.credited(team.get(), choice("third"), idle);
            Algorithm foreign = monitors.credited(other, choice("foreign"), idle);
            Algorithm nested = monitors.monitored(other, choice("nested"), foreign);
            Algorithm failing = monitors.monitored(other, choice("failing"), _ -> {
                throw new IllegalStateException();
            });
            third.run(pe.world.call); // outside any monitored call
            for (Algorithm first : List.<Algorithm>of(
                    monitors.credited(team.get(), choice("second"), third),
                    idle,
                    foreign,
                    monitors.credited(team.get(), choice("second"), nested),
                    call -> {
                        assertThatThrownBy(() -> failing.run(call)).isInstanceOf(IllegalStateException.class);
                        third.run(call);
                    })) {
                monitors.monitored(team.get(), choice("first"), first).run(pe.world.call);
            }
            assertThat(events)
                    .containsExactly("0 c/third", "0 c/first", "0 c/first", "7 c/foreign", "0 c/second", "0 c/third");
        });
    }

    @Test
    void aCollectiveReportsWhatItSendsToEachMember() {
        Map<Collective, List<Long>> sentByPeOne = Map.of(
                Collective.ALLTOALL,
                List.of(8L, 8L, 8L),
                Collective.BROADCAST,
                List.of(0L, 0L, 0L),
                Collective.INSCAN,
                List.of(0L, 8L, 8L),
                Collective.EXSCAN,
                List.of(0L, 0L, 8L));
        TestPe.run(3, pe -> {
            Map<Collective, List<Long>> reported = new HashMap<>();
            Monitors monitors = open(
                    pe,
                    event -> reported.put(
                            event.collective(),
                            IntStream.range(0, 3).mapToObj(event::bytesFor).toList()));
            LongArray array = pe.longs(3);
            pe.world.call.begin("any", array, array, 1, 1, 1, 0);
            for (Collective collective : sentByPeOne.keySet()) {
                monitors.monitored(
                                new ObservedTeam(pe.world, 0, () -> 1),
                                new Selection.Choice("sm", 1, Candidate.of("a", collective, _ -> null)),
                                _ -> {})
                        .run(pe.world.call);
            }
            if (pe.me == 1) {
                assertThat(reported).isEqualTo(sentByPeOne);
            }
        });
    }
}
