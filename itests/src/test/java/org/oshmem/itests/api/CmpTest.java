package org.oshmem.itests.api;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.Cmp;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.itests.support.TestJob;

class CmpTest {

    @ParameterizedTest
    @CsvSource({
        "EQ,-1",
        "NE,-2 1",
        "GT,-2",
        "GE,-2 -1",
        "LT,1",
        "LE,-1 1",
        "GT_UNSIGNED,-2 1",
        "GE_UNSIGNED,-2 -1 1",
        "LT_UNSIGNED,''",
        "LE_UNSIGNED,-1"
    })
    void minusOneComparesAsItShould(Cmp cmp, String holdsFor) {
        TestJob.run(1, "", shmem -> {
            SymmetricLongs longs = shmem.mallocLongs(1);
            SymmetricInts ints = shmem.mallocInts(1);
            longs.set(0, -1);
            ints.set(0, -1);
            assertThat(IntStream.of(-2, -1, 1)
                            .filter(v -> shmem.test(longs, 0, cmp, v))
                            .mapToObj(String::valueOf)
                            .collect(joining(" ")))
                    .isEqualTo(holdsFor);
            assertThat(IntStream.of(-2, -1, 1)
                            .filter(v -> shmem.test(ints, 0, cmp, v))
                            .mapToObj(String::valueOf)
                            .collect(joining(" ")))
                    .isEqualTo(holdsFor);
        });
    }
}
