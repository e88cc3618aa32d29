package org.oshmem.itests.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.Run;

/** The subcommands that run no program of the user's. */
@Concurrent
class ToolsTest {
    @Test
    void infoShowsComponentsAndWinners() throws Exception {
        assertThat(Run.oshmem("info --mca scoll_basic_priority 95 -cp", Run.testClasses())
                        .assertQuietSuccess()
                        .out())
                .containsPattern("scoll +basic, counting, device, hier, nccl, piped, sm")
                .containsPattern("barrier +any size +basic/\\w+ \\(95\\) +ahead of sm/flags \\(90\\)")
                .contains("declined by counting: its priority is negative");
    }

    @Test
    void infoShowsValuesAndSourcesInOpenMpisForm(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("t.conf"), "\r\nscoll_sm_mailbox_size = 2k\r\n");
        ProcessBuilder info = Run.command("info --parsable --param scoll sm --tune", file);
        info.environment().putAll(Map.of("OMPI_MCA_scoll_sm_priority", "3", "OMPI_MCA_btl", "self,tcp"));
        assertThat(new Run(info).await().assertQuietSuccess().lines())
                .allMatch(line -> line.startsWith("mca:scoll:sm:param:"))
                .contains(
                        "mca:scoll:sm:param:scoll_sm_priority:value:3",
                        "mca:scoll:sm:param:scoll_sm_priority:source:environment",
                        "mca:scoll:sm:param:scoll_sm_mailbox_size:value:2048",
                        "mca:scoll:sm:param:scoll_sm_mailbox_size:source:file (" + file + ":2)");
    }

    @Test
    void theDoctorChecksEveryPartAndSaysHowToMendIt() throws Exception {
        Needs.clusterPrefix("system");
        assertThat(Run.oshmem("doctor --require ucx,pmix").assertQuietSuccess().out())
                .containsPattern("ok +JDK +25")
                .containsPattern("ok +memory ")
                .containsPattern("ok +UCX +UCX 1\\.")
                .containsPattern("ok +PMIx ")
                .containsPattern("(ok|absent) +GPU ")
                .containsPattern("(ok|absent) +verbs ");
        Run.Result wrong = Run.oshmem("doctor --mca spml_ucx_library /nowhere/libucp.so");
        assertThat(wrong.status()).isEqualTo(1);
        assertThat(wrong.out())
                .containsPattern("FAILED +UCX ")
                .contains("install Debian's libucx0", "spml_ucx_library is set in the command line");
        assertThat(Run.oshmem("doctor --mca scoll basik").out())
                .containsPattern("FAILED +settings .*")
                .contains("did you mean basic?");
    }

    @ParameterizedTest
    @CsvSource({"oshmem tu,tune", "oshmem run --tr,--trace", "oshmem info --mca shmem_base_stal,shmem_base_stall_warn"})
    void bashCompletesCommandsOptionsAndParameters(String typed, String completed) throws Exception {
        String script =
                "source <(\"$0\" completion); COMP_LINE=$1; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _complete_oshmem; echo ${COMPREPLY[@]}";
        assertThat(Run.of("bash", "-c", script, Run.COMMAND.toString(), typed)
                        .await()
                        .out()
                        .strip())
                .isEqualTo(completed);
    }

    @Test
    void benchPrintsACheckedRowForEveryCase() throws Exception {
        List<String> lines = Run.oshmem("bench -n 2 --csv --sizes 1k -Doshmem.bench.warmUpMillis=0")
                .assertQuietSuccess()
                .lines();
        assertThat(lines.getFirst()).isEqualTo("case,bytes,pes,ns_per_op");
        assertThat(lines.subList(1, lines.size()))
                .allMatch(line -> line.matches("[a-z_]+,\\d+,2,\\d+\\.\\d"))
                .map(line -> line.replaceFirst(",2,.*", ""))
                .contains(
                        "memcpy,1024",
                        "put,1024",
                        "get,1024",
                        "put_rate,8",
                        "pingpong,1024",
                        "fetch_add,8",
                        "barrier,0",
                        "alltoall,1024",
                        "alltoall_fresh,1024",
                        "alltoalls,1024",
                        "allreduce,1024",
                        "broadcast,1024",
                        "fcollect,1024",
                        "sendrecv,1024",
                        "alltoallv,1024");
    }
}
