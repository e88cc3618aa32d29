package org.oshmem.runtime.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.oshmem.runtime.TestPe;
import org.oshmem.runtime.memory.LongArray;

class VariableAlltoallTest {
    @Test
    void refusesExactlyTheDestsThatOverlapWhatIsSent() {
        TestPe.run(1, pe -> {
            LongArray array = pe.longs(9);
            for (int start = 0; start <= 7; start++) {
                for (long count = 0; count <= 4; count++) {
                    LongArray dest = array.slice(start, 2);
                    long[] sendCounts = {count};
                    boolean overlaps = Math.max(start, 3) < Math.min(start + 2L, 3 + count);
                    assertThat(catchThrowable(() -> VariableAlltoall.check(
                                            pe.world, dest, new long[1], array.slice(3, 4), sendCounts))
                                    != null)
                            .as("dest at %d, %d sent", start, count)
                            .isEqualTo(overlaps);
                }
            }
        });
    }

    @Test
    void refusesCountsThatAreNegativeOrAddUpToTooMany() {
        TestPe.run(2, pe -> {
            LongArray dest = pe.longs(4);
            LongArray source = pe.longs(4);
            Function<long[], Throwable> check =
                    counts -> catchThrowable(() -> VariableAlltoall.check(pe.world, dest, new long[2], source, counts));
            assertThat(check.apply(new long[] {1, 3})).isNull();
            assertThat(check.apply(new long[] {2, 3})).isInstanceOf(IndexOutOfBoundsException.class);
            assertThat(check.apply(new long[] {1, Long.MAX_VALUE})).isInstanceOf(IndexOutOfBoundsException.class);
            assertThat(check.apply(new long[] {2, -1})).isInstanceOf(IllegalArgumentException.class);
            assertThat(check.apply(new long[] {1})).hasMessageContaining("two arrays of 2");
        });
    }
}
