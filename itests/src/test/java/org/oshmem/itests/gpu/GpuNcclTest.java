package org.oshmem.itests.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.oshmem.itests.program.NcclPrograms;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.Run;

/** The real NCCL, between processes that it takes for hosts on the loopback device. */
@Timeout(
        value = 150,
        threadMode = Timeout.ThreadMode.SEPARATE_THREAD) // beside other tests, NCCL can take a minute to start
class GpuNcclTest {
    @TempDir
    Path logs;

    @BeforeEach
    void needsGpu() {
        Needs.gpu();
        Needs.noSoftwareNic();
    }

    /** Asking for NCCL's messages makes the job say so if it does without. */
    private Run start(int n, String placement, Object... arguments) throws Exception {
        ProcessBuilder job = Run.program(
                "--timeout 100 -n " + n + " --mca " + placement
                        + " --mca scoll_nccl_separate_hosts true --mca scoll_nccl_messages always",
                NcclPrograms.class,
                arguments);
        job.environment()
                .putAll(Map.of(
                        "NCCL_SOCKET_IFNAME", "lo",
                        "NCCL_NET", "Socket",
                        "NCCL_RAS_ENABLE", "0",
                        "NCCL_DEBUG", "INFO",
                        "NCCL_DEBUG_SUBSYS", "COLL,INIT",
                        "NCCL_DEBUG_FILE", logs.resolve("%p").toString()));
        return new Run(job);
    }

    /** Every PE's NCCL must have logged those things. */
    private void assertNcclDid(Run.Result result, int n, String... things) throws Exception {
        assumeFalse(result.err().contains("libnccl.so.2) was not found"), result.err());
        try (Stream<Path> files = Files.list(logs)) {
            for (Path log : assertThat(files.toList()).hasSize(n).actual()) {
                String text = Files.readString(log);
                assertThat(Stream.of(things).filter(thing -> !text.contains(thing)))
                        .as("what NCCL did not log, in a job that gave %s", result)
                        .isEmpty();
            }
        }
    }

    @Test
    void twoHostsOfTwoMatchTheModel() throws Exception {
        Run.Result result = start(4, "spml_cuda_hosts 2", "models").await();
        assertThat(result.status()).as("%s", result).isZero();
        assertNcclDid(result, 4, "AllReduce: ", "Send: ", "Recv: ", "Destroy COMPLETE");
    }

    @Test
    void everyKindAndReductionMatchesTheModelWithNoMappings() throws Exception {
        Run.Result result = start(3, "spml_cuda_mapping refused", "arithmetic").await();
        assertThat(result.status()).as("%s", result).isZero();
        assertNcclDid(
                result,
                3,
                "AllReduce: ",
                "ReduceScatter: ",
                " Reduce: ",
                "Broadcast: ",
                "AllGather: ",
                "Destroy COMPLETE");
    }

    /** NCCL's threads are then still at work when the process exits. */
    @Test
    void anExitWhileNcclStartsDoesNotCrash() throws Exception {
        Run.Result result = start(2, "spml_cuda_hosts 2", "exits", 700).await();
        assumeFalse(result.err().contains("libnccl.so.2) was not found"), result.err());
        assertThat(result.status()).as("%s", result).isEqualTo(3);
        assertThat(result.out()).doesNotContain("SIGSEGV");
    }

    /** PE 0 prints its line only if its streams have been released. */
    @Test
    void aKilledPeReleasesTheOther() throws Exception {
        Run run = start(2, "spml_cuda_hosts 2", "killed");
        List<String> lines = run.awaitLines(2);
        lines.stream()
                .filter(line -> line.startsWith("1 "))
                .forEach(line -> ProcessHandle.of(Long.parseLong(line.substring(2)))
                        .orElseThrow()
                        .destroyForcibly());
        Run.Result result = run.await(Duration.ofSeconds(20));
        assertThat(result.status()).isNotZero();
        assertThat(result.out()).as("%s", result).containsPattern("released: .*PE 1");
        assertNcclDid(result, 2, "AllReduce: ");
    }
}
