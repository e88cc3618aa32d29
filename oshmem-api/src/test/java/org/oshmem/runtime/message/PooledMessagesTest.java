package org.oshmem.runtime.message;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.Span;
import org.oshmem.runtime.TestPe;
import org.oshmem.runtime.algorithm.TeamControl;
import org.oshmem.runtime.waiting.PeerWaiter;
import org.oshmem.runtime.waiting.WaitKind;

/** The messages of a large team, in a small one whose pools have one ring. */
class PooledMessagesTest {
    private static final int PES = 4;
    private static final int[] LENGTHS = {0, 8, 9, 40, 41, 1024, 1025, 5000};

    private static byte[] data(int from, int to, int length) {
        byte[] data = new byte[length];
        new Random(length * 100L + from * 10L + to).nextBytes(data);
        return data;
    }

    /** The outbox has the buffers of a job of that size; those of one PE soon run out. */
    @ParameterizedTest(name = "outbox of {0} PEs")
    @ValueSource(ints = {1, 1000})
    void sendersWithAndWithoutARingDeliverEverything(int outboxPes) {
        for (boolean mapped : new boolean[] {true, false}) {
            TestPe.run(PES, mapped, pe -> {
                pe.backoff.drive(pe.transports.traffic(pe.routes));
                PipeLayout layout = new PipeLayout(TeamControl.bytes(PES), PES, 64, 1);
                assertThat(layout.offset() + layout.bytes()).isLessThanOrEqualTo(pe.world.region.size());
                Outbox outbox = new Outbox(pe.newRegion(Outbox.bytes(outboxPes, true)), 0, outboxPes);
                Messages messages = new Messages(
                        pe.world,
                        layout,
                        new MessageServices(pe.heapMap, outbox, pe.backoff, pe.waits, null),
                        what -> new PeerWaiter(pe.backoff, pe.world.members, WaitKind.PEER, what));
                MessageBatch group = messages.newGroup(null);
                byte[][][] received = new byte[PES][LENGTHS.length][];
                for (int peer = 0; peer < PES; peer++) {
                    for (int i = 0; i < LENGTHS.length; i++) {
                        received[peer][i] = new byte[LENGTHS[i]];
                        group.send(Span.of(data(pe.me, peer, LENGTHS[i])), peer);
                        group.recv(Span.of(received[peer][i]), peer);
                    }
                }
                group.run();
                for (int peer = 0; peer < PES; peer++) {
                    for (int i = 0; i < LENGTHS.length; i++) {
                        assertThat(received[peer][i]).isEqualTo(data(peer, pe.me, LENGTHS[i]));
                    }
                }
                assertThat(Lanes.describeSenders(pe.world, layout, messages.lanes))
                        .isNull();
                assertThat(messages.lanes.all())
                        .filteredOn(lane -> !lane.sends && lane.pipe.receiveCapacity() > Long.BYTES)
                        .hasSize(1);
                pe.barrier();
            });
        }
    }
}
