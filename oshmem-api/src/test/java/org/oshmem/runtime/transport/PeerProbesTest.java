package org.oshmem.runtime.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.oshmem.MemorySpace;
import org.oshmem.ShmemException;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Settings;
import org.oshmem.runtime.TestPe;
import org.oshmem.spi.Job;
import org.oshmem.spi.SpmlComponent;
import org.oshmem.spi.Transport;

class PeerProbesTest {
    private static final SpmlComponent NETWORK = new SpmlComponent() {
        @Override
        public String name() {
            return "network";
        }

        @Override
        public boolean isLastResort() {
            return true;
        }

        @Override
        public Offer<Transport> query(Job job, MemorySpace space, Settings settings) {
            return Offer.of(10, () -> new ThreadTransport(job.myPe(), false));
        }
    };

    /** A transport that maps every PE, but whose probe fails for each pair that is given as "from>to". */
    private static SpmlComponent shared(String... refused) {
        return ThreadTransport.component("shared", 80, me -> new ThreadTransport(me, true) {
            @Override
            public byte[] probe() {
                return new byte[] {(byte) me};
            }

            @Override
            public void tryProbe(byte[] peer) {
                if (Set.of(refused).contains(me + ">" + peer[0])) {
                    throw new ShmemException("it is locked; unlock it");
                }
            }
        });
    }

    @Test
    void theLastResortStaysClosedIfAllProbesSucceed() {
        TestPe.run(3, Map.of(), List.of(shared(), NETWORK), pe -> {
            assertThat(pe.host().names()).containsExactly("shared");
            assertThat(pe.world.region.isMappedByAll).isTrue();
        });
    }

    @Test
    void aProbeThatFailsOneWaySplitsTheHostForEveryone() {
        TestPe.run(4, Map.of(), List.of(shared("0>2", "3>1"), NETWORK), pe -> {
            assertThat(pe.host().names()).containsExactly("shared", "network");
            assertThat(pe.host().atomicRoute()).isEqualTo(1);
            assertThat(pe.world.region.atomicPeers).containsOnlyNulls();
            for (int peer = 0; peer < 4; peer++) {
                MemorySegment mapping = pe.world.region.peers[peer];
                assertThat(mapping != null).isEqualTo(peer / 2 == pe.me / 2);
                assertThat(pe.host().hostOf(peer)).isEqualTo(peer / 2 * 2);
            }
        });
    }

    @Test
    void withNoOtherWayTheJobStopsWithTheCause() {
        assertThatThrownBy(() -> TestPe.run(2, Map.of(), List.of(shared("1>0")), _ -> {}))
                .hasMessageContaining("PE 1: spml shared cannot reach PE 0: it is locked; unlock it. No other");
    }

    @Test
    void noGroupHoldsAPairWhoseProbeFailed() {
        Random random = new Random(1);
        for (int trial = 0; trial < 200; trial++) {
            List<BitSet> failed = IntStream.range(0, 8)
                    .mapToObj(_ -> BitSet.valueOf(new long[] {random.nextInt(256) >> random.nextInt(9)}))
                    .toList();
            int[] groups = PeerProbes.groups(failed);
            for (int pe = 0; pe < 8; pe++) {
                for (int peer : failed.get(pe).stream().toArray()) {
                    assertThat(peer == pe || groups[peer] != groups[pe]).isTrue();
                }
            }
        }
    }
}
