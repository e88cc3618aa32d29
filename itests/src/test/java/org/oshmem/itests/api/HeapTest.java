package org.oshmem.itests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.oshmem.OutOfSymmetricMemoryException;
import org.oshmem.Span;
import org.oshmem.SymmetricBytes;
import org.oshmem.SymmetricLongs;
import org.oshmem.itests.model.HeapModel;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.OnEveryRoute;
import org.oshmem.itests.support.TestJob;

class HeapTest {

    @OnEveryRoute
    void randomAllocationsStayApart(String settings) {
        TestJob.run(3, settings, shmem -> HeapModel.checkRandomAllocations(shmem, shmem));
    }

    @Test
    void theCapFailsOnlyTheCallThatWouldPassIt() {
        TestJob.run(3, "shmem_base_symmetric_size=1.5m", shmem -> {
            SymmetricBytes first = shmem.mallocBytes(1 << 20);
            assertThatThrownBy(() -> shmem.mallocBytes(1L << 40))
                    .isInstanceOf(OutOfSymmetricMemoryException.class)
                    .hasMessageContaining("1 TiB")
                    .hasMessageContaining("cap of 1.5 MiB")
                    .hasMessageContaining("shmem_base_symmetric_size");
            assertThat(shmem.mallocBytes(1 << 10).length()).isEqualTo(1024);
            assertThatThrownBy(() -> shmem.mallocBytes(1 << 20)).isInstanceOf(OutOfSymmetricMemoryException.class);
            shmem.free(first);
            assertThat(shmem.mallocBytes(1 << 20).length()).isEqualTo(1 << 20);
        });
    }

    @Test
    void whatCannotFitFailsOnEveryPeAndTheJobGoesOn() {
        TestJob.run(3, "", shmem -> {
            SymmetricLongs kept = shmem.mallocLongs(1);
            kept.set(0, 5);
            assertThatThrownBy(() -> shmem.mallocLongs(1L << 42))
                    .isInstanceOf(OutOfSymmetricMemoryException.class)
                    .hasMessageContaining("cannot add 32 TiB")
                    .hasMessageContaining("for the 3 PEs here");
            assertThatThrownBy(() -> shmem.mallocLongs(Long.MAX_VALUE))
                    .isInstanceOf(OutOfSymmetricMemoryException.class)
                    .hasMessageContaining("at most 64 TiB");
            assertThat(shmem.mallocLongs(1 << 20).get(0)).isZero();
            assertThat(shmem.g(kept, 0, 0)).isEqualTo(5);
        });
    }

    @Test
    @Concurrent
    void indicesPast2GibWork() {
        TestJob.run(1, "", shmem -> {
            long last = (1L << 31) + 7;
            SymmetricBytes big = shmem.mallocBytes(last + 1);
            shmem.iput(big, Span.of(new byte[] {1, 2}), last, 1, 2, 0);
            assertThat(shmem.g(big, last, 0)).isEqualTo((byte) 2);
            assertThatThrownBy(big::toArray).hasMessageContaining("do not fit in a Java array");
        });
    }

    @Test
    @Concurrent
    void freedMemoryGoesBackToTheSystem() throws Exception {
        List<String> mappedBytes = Launch.scenario("-n 2", "growAndFree")
                .await()
                .assertQuietSuccess()
                .lines();
        assertThat(mappedBytes)
                .hasSize(2)
                .allSatisfy(line -> assertThat(Long.parseLong(line)).isBetween(1L, 32L << 20));
    }
}
