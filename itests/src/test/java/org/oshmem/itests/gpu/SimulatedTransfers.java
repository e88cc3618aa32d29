package org.oshmem.itests.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.Shmem;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.support.Cluster;
import org.oshmem.itests.support.TestJob;
import org.oshmem.transfer.ibgda.PortChecks;

/** What {@link SimulatedGpuTest} runs: the GPU's tests of transfers, and proof that they would see a fault. */
class SimulatedTransfers extends GpuTransferTest {
    /** Uses the system's UCX, which is built without GPU support. */
    @Test
    void twoHostsMeetThroughTheProxyAndTheRelay() throws Exception {
        assertThat(Cluster.start("system", 1, Launch.scenarioCommand("--timeout 100", "kernelsAcrossHosts"))
                        .await()
                        .assertQuietSuccess()
                        .lines())
                .containsExactlyInAnyOrder("200000 1", "400000 2");
    }

    /** Only here can the software NIC hold writes back, and the GPU be known to order them for its own kernels alone. */
    @Test
    void afterAQuietOtherDevicesSeeWhatTheNicHasWritten() {
        setVariable("SOFTWARE_NIC", ""); // while the NIC runs, a variable may be replaced but not added
        TestJob.run(2, withNic("transfer=ibgda"), shmem -> {
            NicChecks checks = new NicChecks(shmem);
            checks.checkVisibility(() -> setVariable("SOFTWARE_NIC", "posted"));
        });
    }

    /** The self-test shows that packets arrive. Each PE takes another of the ports. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "a/ib b/down/ib,grh|level=3 pkey=2 class=9|service_level=3 pkey_index=2 traffic_class=9",
                "a/roce,ipv6 b/roce,ipv6|class=106|traffic_class=106"
            })
    void ibgdaConnectsOverAFabricThatDemandsACompleteAddress(String devices, String fabric, String parameters) {
        setVariable("SOFTWARE_NIC_DEVICES", devices);
        setVariable("SOFTWARE_NIC", fabric);
        TestJob.run(
                2, withNic("transfer=ibgda " + parameters.replaceAll("(\\S+)", "transfer_ibgda_$1")), Shmem::device);
    }

    @Test
    void ibgdaTakesTheNicBesideTheGpu(@TempDir Path sysfs) throws Exception {
        PortChecks.plug(sysfs, "bus/pci/devices/0000:00:00.0", "pci0/switch/gpu", 0);
        PortChecks.plug(sysfs, "class/infiniband/far/device", "pci0/nic", 0);
        PortChecks.plug(sysfs, "class/infiniband/near/device", "pci0/switch/nic", 0);
        setVariable("SOFTWARE_NIC_SYSFS", sysfs.toString());
        setVariable("SOFTWARE_NIC_DEVICES", "far/ib,island near/ib");
        TestJob.run(2, withNic("transfer=ibgda"), Shmem::device);
    }

    @Test
    void whereGpuMemoryCannotBeRegisteredBothReasonsAreGiven() {
        setVariable("SOFTWARE_NIC", "no_peermem");
        setVariable("SIMULATED_CUDA", "no_dmabuf");
        TestJob.run(
                2,
                withNic("transfer=ibgda"),
                shmem -> assertThatThrownBy(shmem::device)
                        .hasMessageContaining("ibv_reg_mr failed")
                        .hasMessageContaining("cuMemGetHandleForAddressRange failed"));
    }

    @Nested
    class Ports extends PortChecks {
        Ports() {
            super(nic, GpuTransferTest::setVariable);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            value = {
                "store_relaxed(doorbell, |(void)(#had no answer",
                "wqe.add(big64(remote.address)|wqe.add((remote.address)#no access to",
                "big32((u32)old)|((u32)old)#got a wrong result"
            })
    void aDroppedDoorbellOrByteSwapIsCaught(String edit, String symptom) {
        assertAnEditIsCaught(edit, symptom);
    }
}
