package org.oshmem.itests.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.Cmp;
import org.oshmem.SymmetricInts;
import org.oshmem.device.DeviceStream;
import org.oshmem.itests.model.AlltoallModel;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.program.RunningJob;
import org.oshmem.itests.support.Examples;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;

/** Device memory and collectives on a real GPU. {@code itests/gpu-suite} runs these tests from a distribution. */
class GpuTest extends DeviceContract {
    @BeforeEach
    void needsGpu() {
        Needs.gpu();
    }

    @Override
    String settings() {
        return "";
    }

    @Override
    int maxBytes() {
        return 1 << 17;
    }

    @ParameterizedTest
    @CsvSource({"3,scoll=basic", "3,scoll_device_mailbox_size=0", "3,scoll_device_mailbox_size=128k", "16,''"})
    void everyAlgorithmMatchesTheModel(int n, String settings) {
        TestJob.run(
                n,
                settings,
                shmem -> AlltoallModel.check(
                        shmem,
                        shmem.device(),
                        ordered(shmem.world(), shmem.device().createStream()),
                        5,
                        maxBytes() / n));
    }

    @Test
    void blocksThatFillTheGridMatchTheModel() {
        run(2, shmem -> AlltoallModel.check(shmem, shmem.device(), AlltoallModel.blocking(shmem.world()), 6, 6 << 20));
    }

    @Test
    void aPutDoesNotWaitForAnEnqueuedCollective() {
        run(2, shmem -> {
            SymmetricInts dest = shmem.device().mallocInts(2),
                    source = shmem.device().mallocInts(2),
                    go = shmem.mallocInts(1);
            source.fill(shmem.myPe() + 1);
            try (DeviceStream stream = shmem.device().createStream()) {
                if (shmem.myPe() == 1) {
                    shmem.waitUntil(go, 0, Cmp.EQ, 1);
                }
                shmem.world().on(stream).alltoall(dest, source, 1);
                shmem.p(go, 0, 1, 1);
            }
            assertThat(dest.toArray()).containsExactly(1, 2);
        });
    }

    @Test
    void tooManyStreamsAreRefused() {
        run(
                1,
                shmem -> assertThatThrownBy(() -> IntStream.range(0, 32)
                                .forEach(_ -> shmem.device().createStream()))
                        .hasMessageContaining("hardware queues"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-n 1",
                "-n 2 --threads",
                "-n 4 --threads",
                "-n 8 --threads",
                "-n 4 --threads --mca scoll basic",
                "-n 2",
                "-n 4",
                "-n 8"
            })
    void nasFtGivesThePublishedChecksums(String options) throws Exception {
        Examples.assertClassS(Run.oshmem("run " + options, Examples.NAS_FT, "S", "--device"));
    }

    @Test
    void processesMatchTheModel() throws Exception {
        Launch.scenario("-n 2", "deviceModel").await().assertQuietSuccess();
    }

    @Test
    void aKilledProcessReleasesItsPeersKernel() throws Exception {
        RunningJob job = RunningJob.start("", 2, "runForEverOnTheGpu");
        job.pes().get(1).destroyForcibly();
        assertThat(job.launcher().await().err()).contains("oshmem: PE 1 was killed");
        job.assertNothingIsLeft();
    }
}
