package org.oshmem.itests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.Span;
import org.oshmem.SymmetricBytes;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.itests.fake.CountingComponent;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.TestJob;
import org.oshmem.testkit.model.Bytes;

class AlltoallTest {

    @ParameterizedTest
    @ValueSource(ints = {2, 5})
    @Concurrent
    void matchesTheModelAcrossProcesses(int n) throws Exception {
        Launch.scenario("-n " + n, "alltoallModel").await().assertQuietSuccess();
    }

    @ParameterizedTest
    @CsvSource({"2,1,''", "4,1,''", "4,5,''", "3,20000,''", "3,1,scoll=basic"})
    void aPutRightAfterItIsNeverOverwritten(int n, int count, String settings) {
        TestJob.run(n, settings, shmem -> {
            SymmetricLongs dest = shmem.mallocLongs((long) n * count), source = shmem.mallocLongs((long) n * count);
            int next = (shmem.myPe() + 1) % n;
            for (int call = 0; call < 1000; call++) {
                shmem.world().alltoall(dest, source, count);
                shmem.p(dest, (next + 1L) * count - 1, 42, next);
                shmem.barrierAll();
                assertThat(dest.get((shmem.myPe() + 1L) * count - 1)).isEqualTo(42);
            }
        });
    }

    @Test
    void blocksOfSeveralMebibytesArriveWhole() {
        TestJob.run(2, "", shmem -> {
            int count = (3 << 20) + 5;
            SymmetricBytes dest = shmem.mallocBytes(2L * count), source = shmem.mallocBytes(2L * count);
            source.copyFrom(Span.of(Bytes.random(1, shmem.myPe(), 2 * count)));
            shmem.world().alltoall(dest, source, count);
            for (int pe = 0; pe < 2; pe++) {
                byte[] theirs = Arrays.copyOfRange(
                        Bytes.random(1, pe, 2 * count), shmem.myPe() * count, (shmem.myPe() + 1) * count);
                Bytes.expect(dest.slice((long) pe * count, count).toArray(), theirs, "block " + pe);
            }
        });
    }

    @Test
    void interleavedHalvesOfOneArrayDoNotOverlap() {
        TestJob.run(2, "", shmem -> {
            SymmetricInts both = shmem.mallocInts(4);
            both.fill(shmem.myPe() + 1);
            shmem.world().alltoalls(both.slice(1, 3), both, 2, 2, 1);
            assertThat(both.toArray()).containsExactly(shmem.myPe() + 1, 1, shmem.myPe() + 1, 2);
        });
    }

    @Test
    void aPluginGetsItsSizesAndCanPassCallsOn() {
        CountingComponent.CALLS.set(0);
        TestJob.run(3, "scoll_counting_priority=100", shmem -> {
            SymmetricLongs dest = shmem.mallocLongs(30), source = shmem.mallocLongs(30);
            source.fill(shmem.myPe());
            for (int count = 1; count <= 10; count++) {
                shmem.world().alltoall(dest, source, count);
                assertThat(dest.get(3L * count - 1)).isEqualTo(2);
            }
        });
        assertThat(CountingComponent.CALLS.get()).as("counts 2 to 8 on 3 PEs").isEqualTo(21);
    }

    @Test
    void aSelectionThatLeavesAGapSaysWhoDeclined() {
        assertThatThrownBy(() -> TestJob.run(2, TestJob.EMULATED + " scoll=sm", _ -> {}))
                .hasMessageContaining("No scoll component offers barrier")
                .hasMessageContaining("sm: some member cannot map")
                .hasMessageContaining("basic: left out by the scoll list");
    }
}
