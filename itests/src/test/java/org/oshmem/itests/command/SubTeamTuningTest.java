package org.oshmem.itests.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oshmem.itests.support.Run;

class SubTeamTuningTest {
    /** Each message is made so slow that their number decides. Each PE is a host. hier has one alltoalls, so no two tie. */
    @Test
    void aWinOnTheWorldAndOnASubTeamGivesARangeAndIsInTheCsv(@TempDir Path folder) throws Exception {
        Path rules = folder.resolve("machine.conf");
        Path csv = folder.resolve("times.csv");
        Run.Result tuned = Run.oshmem(
                "tune -n 3 --threads --mca chaos_message_cost 200000 --mca scoll_basic_priority 99 --sizes 64 alltoalls -o",
                rules,
                "--csv",
                csv);
        assertThat(tuned.status()).as(tuned.err()).isZero();
        assertThat(rules)
                .content()
                .contains("alltoalls space=host bytes=33-128 pes=2-3 hosts=2-3 pes_per_host=1 use=hier/");
        assertThat(Files.readAllLines(csv))
                .allMatch(line -> line.split(",").length == 14)
                .anyMatch(line -> line.startsWith("alltoalls,host,64,3,3,basic/linear,true,screening,"))
                .anyMatch(line -> line.matches("alltoalls,host,64,2,2,hier/.*,false,final2,.*"));
        assertThat(Run.oshmem("info --parsable -n 2 --hosts 2 --tune", rules)
                        .assertQuietSuccess()
                        .lines())
                .anyMatch(line -> line.startsWith("algorithm:host:alltoalls:33-128:hier/"));
    }
}
