package org.oshmem.runtime.bootstrap;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.TestPe;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.mca.TestRegistry;
import org.oshmem.runtime.waiting.WaitRegistry;

class SettingsCheckTest {
    private static Registry with(String name, String value) {
        return TestRegistry.of(Map.of(name, value), List.of());
    }

    private static void require(SetupGather gather, Registry registry) {
        SettingsCheck.require(gather, registry, gather.allGather(SettingsCheck.hash(registry)));
    }

    @Test
    void everyPeIsToldWhichSettingDiffers() {
        TestPe.runBootstraps(3, member -> {
            SetupGather gather = SetupGather.through(member, new WaitRegistry());
            Registry registry = with("shmem_base_check", String.valueOf(member.rank() == 2));
            assertThatThrownBy(() -> require(gather, registry))
                    .isInstanceOf(McaException.class)
                    .hasMessageEndingWith(
                            "PE 0 has [shmem_base_check = false], but PE 2 has [shmem_base_check = true].");
        });
    }

    @Test
    void localSettingsAndSpellingsMayDiffer() {
        TestPe.runBootstraps(
                2,
                member -> assertThatCode(() -> {
                            SetupGather gather = SetupGather.through(member, new WaitRegistry());
                            require(gather, with("shmem_base_timeout", "1" + member.rank()));
                            require(gather, with("shmem_base_symmetric_size", member.rank() == 0 ? "1m" : "1024k"));
                        })
                        .doesNotThrowAnyException());
    }

    @Test
    void aNestedInitMustAskForTheSame() {
        Registry running = with("shmem_base_stats", "true");
        SettingsCheck.requireSame(running, with("shmem_base_stats", "true"));
        assertThatThrownBy(() -> SettingsCheck.requireSame(running, with("shmem_base_stats", "false")))
                .hasMessageContaining(
                        "asks for [shmem_base_stats = false], but the job runs with [shmem_base_stats = true]");
    }
}
