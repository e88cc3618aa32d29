package org.oshmem.itests.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.support.Cluster;

/** What {@link SimulatedGpuTest} runs: the GPU's tests of transfers, and proof that they would see a fault. */
class SimulatedTransfers extends GpuTransferTest {
    /** Uses the system's UCX, which is built without GPU support. */
    @Test
    void kernelsOfTwoHostsMeetThroughTheProxy() throws Exception {
        assertThat(Cluster.start("system", 1, Launch.scenarioCommand("--timeout 100", "kernelsAcrossHosts"))
                        .await()
                        .assertQuietSuccess()
                        .lines())
                .hasSize(2)
                .allMatch(line -> line.endsWith("messages on the GPU need PEs that all map each other's GPU memory"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            value = {
                "store_relaxed(doorbell, |(void)(#had no answer",
                "wqe.add(big64(remote.address)|wqe.add((remote.address)#no access to the peer's memory",
                "big32((u32)old) >> shift|((u32)old) >> shift#got a wrong result"
            })
    void aDroppedDoorbellOrByteSwapIsCaught(String edit, String symptom) {
        assertAnEditIsCaught(edit, symptom);
    }
}
