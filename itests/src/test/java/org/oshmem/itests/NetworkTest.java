package org.oshmem.itests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricLongs;

/** UCX and the two-level collectives, with PEs as threads. */
class NetworkTest {
    static Stream<Arguments> jobs() {
        String smallSteps = " scoll_hier_buffer_size=4k";
        return Stream.of(
                Arguments.of(2, TestJob.UCX),
                Arguments.of(3, TestJob.UCX + " scoll=basic"),
                Arguments.of(6, TestJob.UCX + smallSteps),
                Arguments.of(4, TestJob.TWO_HOSTS),
                Arguments.of(5, TestJob.TWO_HOSTS + smallSteps),
                Arguments.of(4, TestJob.TWO_HOSTS + " scoll=basic"),
                Arguments.of(7, TestJob.EMULATED + smallSteps));
    }

    @ParameterizedTest
    @MethodSource("jobs")
    void collectivesAndTransfersMatchTheModel(int n, String settings) {
        TestJob.run(n, settings, shmem -> {
            Scenarios.collectiveModel(shmem);
            Scenarios.alltoallModel(shmem);
        });
    }

    @Test
    void blocksLargerThanAMessageArriveWhole() {
        TestJob.run(2, TestJob.UCX + " scoll_hier_buffer_size=1m", shmem -> {
            AlltoallModel.check(shmem, shmem, AlltoallModel.blocking(shmem.world()), 3, 700_000);
            int count = 100_001, peer = 1 - shmem.myPe();
            SymmetricLongs remote = shmem.mallocLongs(2L * count);
            long[] values = LongStream.range(0, count).toArray(), read = new long[count];
            shmem.iput(remote, Span.of(values), 2, 1, count, peer);
            shmem.quiet();
            shmem.iget(Span.of(read), remote, 1, 2, count, peer);
            assertThat(read).isEqualTo(values);
        });
    }

    @Test
    void atomicsFromNearAndFarLoseNoUpdate() {
        TestJob.run(4, TestJob.TWO_HOSTS, Scenarios::countOnOneWord);
    }

    /** PE 1 makes no call until the word has changed, so only its progress thread can serve PE 0. */
    @Test
    void aPeThatOnlyComputesServesItsPeers() {
        CountDownLatch served = new CountDownLatch(1);
        TestJob.run(2, TestJob.UCX, shmem -> {
            SymmetricLongs word = shmem.mallocLongs(1);
            if (shmem.myPe() == 0) {
                IntStream.range(0, 100)
                        .forEach(i ->
                                assertThat(shmem.atomicFetchInc(word, 0, 1)).isEqualTo(i));
                served.countDown();
            }
            assertThat(served.await(20, TimeUnit.SECONDS)).isTrue();
        });
    }

    @Test
    void aMissingLibraryNamesThePackageButOnlyIfItIsNeeded() {
        assertThatThrownBy(() -> TestJob.run(2, TestJob.UCX + " spml_ucx_library=/nowhere/libucp.so", _ -> {}))
                .hasMessageContaining("cannot load /nowhere/libucp.so; install Debian's libucx0");
        assertThatCode(() -> TestJob.run(2, "spml_ucx_library=/nowhere/libucp.so", Shmem::barrierAll))
                .doesNotThrowAnyException();
        assertThatThrownBy(() -> TestJob.run(2, TestJob.UCX + " spml_ucx_tls=tcp spml_ucx_devices=nothing", _ -> {}))
                .hasMessageContaining("spml_ucx_devices");
    }

    @Test
    void aLibraryThatIsTooOldIsRefused(@TempDir Path folder) throws Exception {
        Path source = Files.writeString(
                folder.resolve("old.cpp"),
                "extern \"C\" void ucp_get_version(int* a, int* b, int* c) { *a = 1, *b = 9; }");
        Path library = folder.resolve("libucp.so");
        Run.of(Needs.compiler(), "-shared", "-fPIC", source.toString(), "-o", library.toString())
                .await()
                .assertQuietSuccess();
        assertThatThrownBy(() -> TestJob.run(2, TestJob.UCX + " spml_ucx_library=" + library, _ -> {}))
                .hasMessageContaining("needs UCX 1.13 or later, but " + library + " is 1.9");
    }
}
