package org.oshmem.tools;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code oshmem info} says of parameters and rules. */
class InfoCommandTest {
    @TempDir
    Path folder;

    @Test
    void everyParameterIsInTheManual() throws Exception {
        List<String> names = Outcome.of("info --all --parsable").lines().stream()
                .filter(line -> line.contains(":status:"))
                .map(line -> "`" + line.split(":", 6)[4] + "`")
                .toList();
        assertThat(Files.readString(
                        Path.of(System.getProperty("oshmem.checkout")).resolve("docs/parameters.md")))
                .contains(names);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "altoall use=sm|did you mean alltoall?",
                "size=8 use=sm|\"size\" is not one of space, bytes, pes, hosts, pes_per_host, op, type, use",
                "bytes=8|needs use=",
                "bytes=4k-8 use=sm|ends before it starts",
                "pes=many use=sm|is not a number or a range",
                "space=gpu use=sm|is not one of host, device",
                "use=sm use=basic|put a semicolon between two rules",
                "alltoall use=sm/mailbx|did you mean sm/mailbox?"
            })
    void aBadRuleGivesItsLineAndCause(String rule, String cause) throws Exception {
        Path file = Files.writeString(folder.resolve("bad.conf"), "# first\nscoll_base_rule = " + rule);
        assertThat(Outcome.of("info --tune", file).err())
                .contains("bad.conf:2", cause)
                .hasLineCount(1);
    }

    @ParameterizedTest
    @CsvSource({
        "--mca spml_chaos_hosts 2,2",
        "--mca spml_chaos_hosts 3 --hosts 2,6",
        "--mca spml_chaos_hosts 99,8",
        "--mca spml_chaos_seed 5,8",
        "--mca spml_chaos_hosts 1,1",
        "--mca spml_chaos_hosts 2 --mca spml ^chaos,1"
    })
    void pretendedHostsChooseAsRealOnesDo(String options, int hosts) throws Exception {
        assertThat(hostAlgorithms(options)).isNotEmpty().isEqualTo(hostAlgorithms("--hosts " + hosts));
    }

    private static List<String> hostAlgorithms(String options) throws Exception {
        return Outcome.of("info -n 8 --parsable " + options).lines().stream()
                .filter(line -> line.contains(":host:"))
                .toList();
    }

    @Test
    void infoSaysWhichRuleWins() throws Exception {
        Path file = Files.writeString(
                folder.resolve("r.conf"), "scoll_base_rule = reduce bytes=1m-inf hosts=2 use=basic/ring");
        assertThat(Outcome.of("info -n 8 --hosts 2 --tune", file)
                        .assertQuietSuccess()
                        .out())
                .containsPattern("above +basic/ring \\(75\\) +by the rule in .*r.conf:1 ahead of hier/rails")
                .contains("by rule only", "declined by sm: ");
    }
}
