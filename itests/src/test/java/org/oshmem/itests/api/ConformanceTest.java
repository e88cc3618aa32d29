package org.oshmem.itests.api;

import org.junit.jupiter.api.TestFactory;
import org.oshmem.MemorySpace;
import org.oshmem.itests.support.Needs;
import org.oshmem.testkit.ScollConformance;
import org.oshmem.testkit.SpmlConformance;

/**
 * Our own components, under the suites that a plugin's author runs. Their buffers are small, since the suite fills each
 * twice.
 */
class ConformanceTest {
    @TestFactory
    ScollConformance scollBasic() {
        return ScollConformance.of("basic")
                .withExtremeValues()
                .with("scoll_basic_buffer_size", "16k")
                .in(MemorySpace.HOST)
                .teamSizes(1, 2, 3, 4, 7);
    }

    @TestFactory
    ScollConformance scollBasicOnTheEmulatedDevice() {
        return emulated(ScollConformance.of("basic")).teamSizes(2, 5);
    }

    static ScollConformance emulated(ScollConformance suite) {
        return suite.in(MemorySpace.DEVICE).with("spml", "^cuda").with("spml_emulated_priority", "1");
    }

    @TestFactory
    ScollConformance scollSm() {
        return ScollConformance.of("sm").withExtremeValues().with("scoll_sm_bank_size", "16k");
    }

    @TestFactory
    ScollConformance scollSmWithLargeMailboxes() {
        return ScollConformance.of("sm/mailbox")
                .withExtremeValues()
                .with("scoll_sm_bank_size", "16k")
                .with("scoll_sm_mailbox_size", "64k")
                .with("scoll_sm_pair_mailbox_size", "64k")
                .teamSizes(2, 3, 8);
    }

    @TestFactory
    ScollConformance scollSmBarrierOfLargeTeams() {
        return ScollConformance.of("sm/flags").teamSizes(17, 70);
    }

    @TestFactory
    ScollConformance scollBasicBarrierOfALargeTeam() {
        return ScollConformance.of("basic/adaptive").in(MemorySpace.HOST).teamSizes(13);
    }

    @TestFactory
    ScollConformance scollHier() {
        return ScollConformance.of("hier")
                .withExtremeValues()
                .with("scoll_hier_buffer_size", "16k")
                .teamSizes(2, 3, 4, 5, 7);
    }

    @TestFactory
    SpmlConformance spmlSm() {
        return SpmlConformance.of("sm");
    }

    @TestFactory
    SpmlConformance spmlUcx() {
        Needs.ucx();
        return SpmlConformance.of("ucx");
    }

    @TestFactory
    SpmlConformance spmlUcxWithItsOwnWritesBesideSharedMemory() {
        Needs.ucx();
        return SpmlConformance.of("ucx")
                .beside("twohosts")
                .with("spml_twohosts_priority", "80")
                .with("spml_ucx_writes", "nic");
    }

    @TestFactory
    SpmlConformance spmlChaos() {
        return SpmlConformance.of("chaos")
                .beside("sm")
                .with("spml_chaos_seed", "1")
                .with("spml_chaos_delay", "200");
    }

    /** The emulated transport is only a fake, but other tests rely on it being right. */
    @TestFactory
    SpmlConformance spmlEmulated() {
        return SpmlConformance.of("emulated").with("spml_emulated_priority", "1");
    }
}
