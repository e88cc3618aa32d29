package org.oshmem.itests.network;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.Op;
import org.oshmem.SymmetricLongs;
import org.oshmem.itests.support.TestJob;

/** Teams in which some members are alone on their hosts, and others are not. */
class UnevenHostsTest {
    /** A lone member sends elements where the others send partial results, which for this average are twice as wide. */
    @ParameterizedTest
    @CsvSource({"5,3", "6,4", "7,5", "7,6"})
    void anAverageIsRightInPlaceAndOverSeveralPieces(int nPes, int hosts) {
        String settings = "spml_chaos_seed=1 spml_chaos_delay=20 scoll_hier_buffer_size=64k spml_chaos_hosts=" + hosts;
        TestJob.run(nPes, settings, shmem -> {
            assertThat(shmem.shared().nPes()).isEqualTo(shmem.myPe() % hosts < nPes - hosts ? 2 : 1);
            for (int count : new int[] {1, 3001}) {
                SymmetricLongs values = shmem.mallocLongs(count);
                for (int i = 0; i < count; i++) {
                    values.set(i, i + ((long) nPes << shmem.myPe()));
                }
                shmem.world().reduce(Op.AVG, values, values, count);
                assertThat(values.toArray())
                        .isEqualTo(LongStream.range(0, count)
                                .map(i -> i + (1L << nPes) - 1)
                                .toArray());
            }
        });
    }
}
