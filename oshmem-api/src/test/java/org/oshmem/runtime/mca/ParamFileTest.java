package org.oshmem.runtime.mca;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.oshmem.mca.McaException;

class ParamFileTest {
    private static final String CLEAN = "scoll = basic,sm\nscoll_sm_priority = 5\n";

    @TempDir
    Path folder;

    private List<String> read(byte[] bytes) throws IOException {
        Path file = Files.write(folder.resolve("a.conf"), bytes);
        return ParamFile.of(file, Setting.Origin.TUNE_FILE).settings().stream()
                .map(s -> s.name() + "=" + s.text())
                .toList();
    }

    static Stream<String> spellings() {
        return Stream.of(
                CLEAN,
                CLEAN.replace("\n", "\r\n"),
                CLEAN.replace("\n", "\r"),
                "\uFEFF" + CLEAN,
                CLEAN.strip(),
                CLEAN.replace(" ", ""),
                CLEAN.replace(" ", "\t\u00A0"),
                "\n# why\n  SCOLL = basic,sm  # both\n// why\n/* a\nb */ oshmem_scoll_sm_priority = \"5\" /* c */\n",
                "scoll = x\n" + CLEAN,
                "--mca scoll basic,sm   -mca scoll_sm_priority '5'",
                "  --mca scoll \"basic,sm\" # both\r\nscoll_sm_priority=5");
    }

    @ParameterizedTest
    @MethodSource("spellings")
    void readsFilesAsPeopleSaveThem(String text) throws IOException {
        assertThat(read(text.getBytes(UTF_8))).containsExactly("scoll=basic,sm", "scoll_sm_priority=5");
    }

    @Test
    void readsUtf16WithAMark() throws IOException {
        assertThat(read(("\uFEFF" + CLEAN).getBytes(StandardCharsets.UTF_16LE))).isEqualTo(read(CLEAN.getBytes(UTF_8)));
    }

    @Test
    void keepsWhatOnlyLooksLikeAComment() throws IOException {
        assertThat(read("a = x#y  z\nb = \"p # q\"\nc =\nd = it's".getBytes(UTF_8)))
                .containsExactly("a=x#y  z", "b=p # q", "c=", "d=it's");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "scoll basic|expected \"name = value\"",
                "--mca scoll|needs a name and a value",
                "a b = 1|not a parameter name",
                "a = \"x|is not closed",
                "/* open|has no */",
                "--map-by core|expected --mca",
                "-x|-x needs a variable",
                "-x --mca a 1|-x needs a variable"
            })
    void namesTheLineAndTheCause(String line, String cause) {
        assertThatThrownBy(() -> read(("# first\n" + line + "\n").getBytes(UTF_8)))
                .isInstanceOf(McaException.class)
                .hasMessageContaining("a.conf:2: ")
                .hasMessageContaining(cause);
    }

    @Test
    void refusesAFilePastTheLimitOrMissing() {
        assertThatThrownBy(() -> read(new byte[ParamFile.MAX_BYTES + 1])).hasMessageContaining("at most 1 MiB");
        assertThatThrownBy(() -> ParamFile.of(folder.resolve("no.conf"), Setting.Origin.TUNE_FILE))
                .hasMessageContaining("no.conf: there is no such");
    }

    @Test
    void anyTextIsReadOrRefusedWithItsLine() throws IOException {
        String[] pieces = {"a", "=", " ", "\n", "\r", "\"", "'", "#", "/*", "*/", "//", "--mca", "-", "\t", "\0", "1"};
        Random random = new Random(1);
        int refused = 0;
        for (int trial = 0; trial < 2000; trial++) {
            String text = random.ints(random.nextInt(12), 0, pieces.length)
                    .mapToObj(i -> pieces[i])
                    .collect(joining());
            try {
                read(text.getBytes(UTF_8));
            } catch (McaException e) {
                assertThat(e.getMessage()).as(text).containsPattern("a\\.conf:\\d+: ");
                refused++;
            }
        }
        assertThat(refused).isBetween(1, 1999);
    }
}
