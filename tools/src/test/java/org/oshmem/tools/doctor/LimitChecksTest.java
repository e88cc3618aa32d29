package org.oshmem.tools.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class LimitChecksTest {
    private static List<Finding> check(String mappings, String files, String fileBytes) {
        return LimitChecks.all(mappings + "\n", """
                Limit                     Soft Limit           Hard Limit           Units
                Max file size             %s            unlimited            bytes
                Max open files            %s                 524288               files
                """.formatted(fileBytes, files), 128);
    }

    @Test
    void saysWhatTheLimitsAllow() {
        assertThat(check("65530", "1024", "33554432"))
                .noneMatch(Finding::isFailure)
                .map(Finding::detail)
                .containsExactly(
                        "vm.max_map_count is 65530, enough for about 235 teams of 128 PEs here",
                        "ulimit -n is 1024, enough for at least 92 peers over TCP",
                        "ulimit -f keeps each symmetric array below 32 MiB; for larger ones, raise it, or use --threads");
    }

    @Test
    void failsOnlyWhereASmallJobWould() {
        assertThat(check("1000", "64", "1048576")).hasSize(3).allMatch(Finding::isFailure);
        assertThat(check("", "unlimited", "unlimited"))
                .allMatch(finding -> finding.detail().startsWith("no limit"));
    }
}
