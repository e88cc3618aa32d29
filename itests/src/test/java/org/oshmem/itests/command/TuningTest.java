package org.oshmem.itests.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.SymmetricLongs;
import org.oshmem.itests.fake.CountingComponent;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;
import org.oshmem.runtime.mca.Registry;

/** Rules, and the commands that show, compare and write them. */
class TuningTest {
    @TempDir
    Path folder;

    /**
     * Makes all-to-alls of 8 to 80 bytes under those rules, and returns how many went to the counting plugin. It offers
     * 16 to 64 bytes.
     */
    private int counted(int n, String rules) throws IOException {
        Path file = Files.writeString(folder.resolve("rules.conf"), rules);
        CountingComponent.CALLS.set(0);
        TestJob.run(n, "scoll_counting_priority=0 mca_base_param_files=" + file, shmem -> {
            SymmetricLongs dest = shmem.mallocLongs(10L * n), source = shmem.mallocLongs(10L * n);
            IntStream.rangeClosed(1, 10).forEach(count -> shmem.world().alltoall(dest, source, count));
        });
        return CountingComponent.CALLS.get() / n;
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "use=counting|7",
                "alltoall bytes=24-40 use=counting/count|3",
                "ALLTOALL , reduce  Bytes = 56 - inf\tuse = count|2",
                "bytes=32 use=count|1",
                "pes=3 hosts=1 space=host use=count|7",
                "pes=4-inf use=count|0",
                "hosts=2- use=count|0",
                "bytes=0-31 use=sm/direct; use=count|5",
                "use=count; bytes=0-31 use=sm/direct|7"
            })
    void theFirstRuleThatFitsDecides(String rules, int sizes) throws IOException {
        assertThat(counted(3, "scoll_base_rule = " + rules)).isEqualTo(sizes);
    }

    @Test
    void theRulesOfAllLinesCountInBothSyntaxes() throws IOException {
        assertThat(
                        counted(
                                2,
                                "\uFEFFscoll_base_rule = bytes=16 use=count # one\r\n\t--mca scoll_base_rule \"bytes=64 use=count\""))
                .isEqualTo(2);
    }

    @Test
    void rulesHaveALimit() {
        assertThatThrownBy(() -> Registry.load(Map.of("scoll_base_rule", "use=sm;".repeat(1025))))
                .hasMessageContaining("1024");
    }

    @Test
    @Concurrent
    void aSiteWideRuleForAnAbsentPluginOnlyWarns() throws Exception {
        Files.writeString(
                Files.createDirectory(folder.resolve(".openmpi")).resolve("mca-params.conf"),
                "scoll_base_rule = use=bruck\nscoll_bruck_max_size = 1k\n");
        ProcessBuilder info = Run.command("info");
        info.environment().put("HOME", folder.toString());
        Run.Result result = new Run(info).await();
        assertThat(result.status()).isZero();
        assertThat(result.err()).contains("The rule for bruck is ignored", "scoll_bruck_max_size");
    }

    @Test
    @Concurrent
    void pesWithDifferentRulesDoNotStart() throws Exception {
        Path program = Files.writeString(
                folder.resolve("Odd.java"),
                "void main() throws Exception { if (System.in.read() < 0) System.setProperty(\"oshmem.mca.scoll_base_rule\", \"use=basic\"); org.oshmem.Shmem.init(); }");
        assertThat(new Run(Run.command("run -n 2", program).redirectInput(program.toFile()))
                        .await()
                        .err())
                .contains("scoll_base_rule", "use=basic");
    }

    @Test
    @Concurrent
    void aComparisonHasARowForEachAlgorithm() throws Exception {
        assertThat(Run.oshmem(
                                "bench --csv --compare sm/mailbox,basic --sizes 64 -Doshmem.bench.warmUpMillis=0 alltoall")
                        .assertQuietSuccess()
                        .out())
                .matches(
                        "case,bytes,pes,algorithm,ns_per_op,speedup,speedup_low,speedup_high\nalltoall,64,2,sm/mailbox,[0-9.]+,1.000,1.000,1.000\nalltoall,64,2,basic(,[0-9.]+){4}\n");
    }

    /** Each message is made so slow that their number decides: three for the default, and one for the winner. */
    @Test
    void tuneReplacesADefaultThatIsFarBehindAndItsFileIsRead() throws Exception {
        Path file = folder.resolve("machine.conf");
        Run.Result tuned = Run.oshmem(
                "tune -n 2 --threads --mca chaos_message_cost 200000 --mca scoll_basic_priority 99 --sizes 64 alltoalls -o",
                file);
        assertThat(tuned.err()).contains("100% done");
        assertThat(tuned.out()).contains("has 1 rule");
        assertThat(file)
                .content()
                .contains(
                        "times as fast as basic/linear at 64 B",
                        "scoll_base_rule = alltoalls space=host bytes=33-128 pes=2 hosts=2 use=hier/packed");
        assertThat(Run.oshmem("info --parsable -n 2 --hosts 2 --tune", file)
                        .assertQuietSuccess()
                        .lines())
                .contains("algorithm:host:alltoalls:33-128:hier/packed");
    }

    @Test
    @Concurrent
    void anInterruptedTuneLeavesTheOldFile() throws Exception {
        Path file = Files.writeString(folder.resolve("machine.conf"), "# precious\n");
        new Run(Run.command("tune -n 2 -o", file)).awaitErrorThenKill("% alltoall");
        assertThat(file).hasContent("# precious\n");
        assertThat(folder.toFile().list()).containsExactly("machine.conf");
    }
}
