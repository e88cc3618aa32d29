package org.oshmem.runtime.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.oshmem.spi.Waiter;

/** The times that the model gives, against ones worked out by hand. A host's link carries a byte in a nanosecond. */
@Timeout(20)
class MemberTest {
    private static final double LATENCY = 1000;
    private static final double GAP = 100;
    private static final double HEADER = 64;

    private static Machine machine(int nPes, int hosts, int racks) {
        Model model = new Model(
                new Model.Level(10, 1, 1e10),
                new Model.Level(LATENCY, GAP, 1e9),
                new Model.Level(5000, GAP, 5e8),
                1,
                racks);
        return new Machine(new Layout(0, nPes, hosts, model));
    }

    private static double time(Machine machine, Consumer<Member> body) {
        return machine.scheduler.run(pe -> body.accept(machine.members[pe]), 1e9);
    }

    private static void put(Member from, int to, long bytes) {
        from.write(to, bytes, true, 0, () -> {});
        from.quiet();
    }

    @Test
    void aPutIsCompleteAfterARoundTrip() {
        assertThat(time(machine(2, 2, 1), each -> put(each, 1 - each.pe, 36)))
                .isEqualTo(GAP + HEADER + 36 + 2 * LATENCY);
    }

    @Test
    void aGetSendsARequestAndWaitsForTheAnswer() {
        Consumer<Member> get = each -> each.read(1, each.pe == 0 ? 500 : 0, true, 0, () -> {});
        assertThat(time(machine(2, 2, 1), get)).isEqualTo(GAP + 2 * (LATENCY + HEADER) + 500);
    }

    @Test
    void membersShareTheirHostsLinksInBothDirections() {
        double three = GAP + 3 * (HEADER + 10_000) + 2 * LATENCY;
        assertThat(time(machine(6, 2, 1), each -> put(each, (each.pe + 3) % 6, 10_000)))
                .isEqualTo(three);
        assertThat(time(machine(4, 4, 1), each -> put(each, 0, 10_000))).isEqualTo(three);
    }

    @Test
    void betweenRacksTheSlowestLinkCounts() {
        assertThat(time(machine(2, 2, 2), each -> put(each, 1 - each.pe, 936))).isEqualTo(GAP + 2 * 1000 + 2 * 5000);
    }

    @Test
    void aRunThatPassesItsLimitIsGivenUp() {
        Machine machine = machine(2, 2, 1);
        assertThat(machine.scheduler.run(pe -> put(machine.members[pe], 1 - pe, 8), LATENCY))
                .isInfinite();
    }

    @Test
    void membersThatWaitForEverOrThrowAreReported() {
        assertThatThrownBy(() -> time(machine(3, 3, 1), each -> {
                    while (each.pe > 0) {
                        each.idle(Waiter.START, 0);
                    }
                }))
                .hasMessage("2 of its members wait for ever");
        assertThatThrownBy(() -> time(machine(3, 3, 1), each -> put(each, 3 / each.pe - 1, 8)))
                .hasMessageContaining("ArithmeticException");
    }
}
