package org.oshmem.itests.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.Shmem;
import org.oshmem.itests.model.CollectiveModel;
import org.oshmem.itests.model.DeviceSpans;
import org.oshmem.itests.model.StreamCalls;
import org.oshmem.itests.model.StreamRing;
import org.oshmem.itests.program.GpuPrograms;
import org.oshmem.itests.program.RunningJob;
import org.oshmem.itests.support.Examples;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;
import org.oshmem.testkit.ScollConformance;

/** Calls between PEs that do not map each other, on a real GPU and without NCCL. */
class GpuPlacementTest extends PlacementContract {
    @Override
    int effort() {
        return 4;
    }

    @TestFactory
    ScollConformance scollPiped() {
        Needs.gpu();
        return ScollConformance.of("piped")
                .with("spml_cuda_hosts", "2")
                .withExtremeValues()
                .teamSizes(2, 5);
    }

    @Test
    void largeCallsMatchTheModelWithTheDefaultBuffers() {
        run(4, TWO_HOSTS, shmem -> {
            new CollectiveModel(shmem.device(), 4, 600_000)
                    .on(StreamCalls.of(shmem, false))
                    .checkEveryKind(shmem.world(), 600_000);
            GpuPrograms.messages(shmem, 8);
        });
    }

    @ParameterizedTest
    @CsvSource({"4," + TWO_HOSTS + " spml=^sm", "2," + NO_MAPPINGS, "2," + NO_ATOMICS})
    void processesMatchTheModel(int n, String placement) throws Exception {
        Run.Result result = new Run(Run.program("-n " + n + TestJob.options(placement), Program.class)).await();
        assertThat(result.status()).as("%s", result).isZero();
    }

    public static final class Program {
        private Program() {}

        public static void main(String[] arguments) {
            Shmem.run(shmem -> {
                GpuPrograms.collectives(shmem, 30);
                GpuPrograms.replays(shmem, 3000, 3);
                GpuPrograms.messages(shmem, 3);
                new DeviceSpans(shmem, 30_000, true).checkEveryKind();
                StreamRing.passRoundARing(shmem);
            });
        }
    }

    @ParameterizedTest
    @CsvSource({"4," + TWO_HOSTS, "2," + NO_MAPPINGS, "2," + NO_ATOMICS})
    void aKilledProcessReleasesTheOthers(int n, String placement) throws Exception {
        RunningJob job = RunningJob.start(TestJob.options(placement), n, "runForEverOnTheGpu");
        job.pes().get(1).destroyForcibly();
        Run.Result result = job.launcher().await();
        assertThat(result.err()).contains("oshmem: PE 1 was killed");
        assertThat(result.lines()).filteredOn("released"::equals).hasSize(n - 1);
        job.assertNothingIsLeft();
    }

    @ParameterizedTest
    @CsvSource({"Jacobi,1200", "Jacobi,1200 --graph", "MoE,130"})
    void theExamplesRunOnTwoHosts(String name, String arguments) throws Exception {
        Examples.assertRight("-n 4" + TestJob.options(TWO_HOSTS), name, arguments);
    }
}
