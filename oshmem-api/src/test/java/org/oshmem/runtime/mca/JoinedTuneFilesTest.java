package org.oshmem.runtime.mca;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class JoinedTuneFilesTest {
    private static final String SMALL = "scoll_sm_mailbox_size = \"64\"";
    private static final String LARGE = "scoll_sm_mailbox_size = \"4k\"";

    @TempDir
    Path folder;

    /** Seven lines, as tune writes them. The setting is on the second, and the rule on the fifth. */
    private static String run(String setting, String rule) {
        return """
                # Written by oshmem tune for 2 PEs on 1 host. Give it to --tune, and keep this line.
                %s

                # 1.50 times as fast as a/x at 8 B
                scoll_base_rule = %s

                # barrier: nothing beats the default.
                """.formatted(setting, rule);
    }

    private List<String> read(String text) throws IOException {
        return ParamFile.of(Files.writeString(folder.resolve("all.conf"), text), Setting.Origin.TUNE_FILE)
                .settings()
                .stream()
                .map(Setting::text)
                .toList();
    }

    static Stream<UnaryOperator<String>> savings() {
        return Stream.of(
                text -> text,
                String::strip,
                text -> "\uFEFF" + text.replace("\n", "\r\n"),
                text -> text.replace("# ", "#\u00A0").indent(2));
    }

    @ParameterizedTest
    @MethodSource("savings")
    void runsMustHaveHadTheSameSettings(UnaryOperator<String> saved) throws IOException {
        String first = saved.apply(run(SMALL, "pes=2 use=a"));
        assertThat(read(first + saved.apply(run(SMALL, "pes=4 use=b"))))
                .containsExactly("64", "pes=2 use=a", "pes=4 use=b");
        assertThatThrownBy(() -> read(first + saved.apply(run(LARGE, "pes=4 use=b"))))
                .hasMessageContainingAll("= \"4k\" in", "contradicts \"64\" in", "all.conf:2", "not be joined");
        String plain = saved.apply(run("", "pes=4 use=b"));
        assertThatThrownBy(() -> read(first + plain)).hasMessageContainingAll("is \"64\" in", "measured without it");
        assertThatThrownBy(() -> read(plain + first)).hasMessageContaining("all.conf:1 was measured without it");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "reduce space=host bytes=1k-2k pes=8-16 hosts=2-4 pes_per_host=4 use=b/y|true",
                "reduce pes=8 use=a/x radix=4|true",
                "reduce pes=8 use=a/x|false",
                "reduce pes=8 pes_per_host=1 use=b/y|false",
                "alltoall use=b/y|false",
                "reduce space=device use=b/y|false",
                "reduce bytes=1025-2k use=b/y|false",
                "reduce pes=9-16 use=b/y|false",
                "reduce hosts=1 use=b/y|false"
            })
    void runsMustNotChooseDifferentlyForOneCall(String later, boolean isRefused) throws IOException {
        String joined = run("", "reduce space=host bytes=0-1k pes=8 hosts=2 pes_per_host=4 use=a/x") + run("", later);
        if (isRefused) {
            assertThatThrownBy(() -> read(joined)).hasMessageContainingAll("all.conf:5 takes calls", "all.conf:12");
        } else {
            assertThat(read(joined)).hasSize(2);
        }
    }

    @Test
    void rulesThatNoTeamCanBothMatchAreNoRivals() throws IOException {
        assertThat(read(run("", "pes=4 hosts=4 use=a")
                        + run("", "pes=4-12 hosts=2-6 pes_per_host=2 use=b")
                        + run("", "pes=12 hosts=2 use=c")))
                .hasSize(3);
    }

    @Test
    void oneRunMayBeEditedLikeAnyFile() throws IOException {
        String other = run(SMALL, "use=c");
        assertThat(read(LARGE + "\n" + run(SMALL, "use=a") + LARGE + "\nscoll_base_rule = use=b\n"
                        + other.replaceAll("(?m)^", "# ") + "/*\n" + other + "*/"))
                .containsExactly("4k", "use=a", "use=b");
    }

    @Test
    void aSettingAboveAllRunsOrOfAnotherFrameworkCounts() throws IOException {
        assertThat(read(SMALL + "\n" + run("", "pes=2 use=a") + run("spml = sm", "pes=4 use=b")))
                .containsExactly("64", "pes=2 use=a", "sm", "pes=4 use=b");
    }

    @ParameterizedTest
    @CsvSource({
        "scoll_sm_mailbox_size = 4k,pes=4,4k,contradicts",
        "'',pes=4,64,without it",
        SMALL + ",pes=2,64,takes calls"
    })
    void aFileThatWasJoinedForAnOlderReleaseOpensWithAWarning(String setting, String pes, String value, String why)
            throws IOException {
        String joined = (run(SMALL, "pes=2 use=a") + run(setting, pes + " use=b")).replace(", and keep this line", "");
        Map<String, String> file = Map.of(
                Sources.TUNE_FILE + 0,
                Files.writeString(folder.resolve("old.conf"), joined).toString());
        List<String> warnings = new ArrayList<>();
        assertThat(Sources.gather(List.of(), Map.of("HOME", folder.toString()), file, warnings::add))
                .map(Setting::text)
                .containsExactly("pes=2 use=a", pes + " use=b", value);
        assertThat(warnings).singleElement().asString().contains(why);
    }

    @Test
    void separateFilesOnlyWarn() throws IOException {
        List<String> warnings = new ArrayList<>();
        Map<String, String> files = Map.of(
                Sources.TUNE_FILE + 0,
                        Files.writeString(folder.resolve("a.conf"), run(SMALL, "pes=2 use=a"))
                                .toString(),
                Sources.TUNE_FILE + 1,
                        Files.writeString(folder.resolve("b.conf"), run("", "pes=4 use=b"))
                                .toString());
        assertThat(Sources.gather(List.of(), Map.of("HOME", folder.toString()), files, warnings::add))
                .hasSize(3);
        assertThat(warnings).singleElement().asString().contains("a.conf:2", "b.conf:1 was measured without it");
    }
}
