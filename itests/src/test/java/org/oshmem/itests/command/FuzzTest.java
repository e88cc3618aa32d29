package org.oshmem.itests.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.ShmemException;
import org.oshmem.itests.program.RunningJob;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.mca.McaException;
import org.oshmem.mca.Param;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.tools.pe.Wire;

/** Whatever a parser of ours is given, it reads it or refuses it with an exception of its own. */
@Concurrent
class FuzzTest {
    private static final List<String> PIECES = List.of(
            "",
            " ",
            "\n",
            "\r",
            "\0",
            "\"",
            "'",
            "\\",
            "-",
            ",",
            ";",
            "=",
            "/",
            "#",
            "/*",
            "[",
            "]",
            "{",
            "}",
            ":",
            ".",
            "0",
            "-1",
            "1e999",
            "99999999999999999999",
            "9223372036854775807",
            "2147483648",
            "k",
            "inf",
            "null",
            "İ",
            "٣",
            "\uFEFF");

    @TempDir
    Path folder;

    private interface Parser {
        void parse(String text) throws Exception;
    }

    private static void fuzz(String sample, int trials, Class<? extends Exception> refusal, Parser parser)
            throws Exception {
        parser.parse(sample);
        Random random = new Random(Long.getLong("oshmem.fuzzSeed", 1));
        int refused = 0;
        for (int trial = 0; trial < trials; trial++) {
            StringBuilder text = new StringBuilder(sample);
            for (int edits = random.nextInt(1, 4); edits > 0; edits--) {
                int at = random.nextInt(text.length() + 1), from = random.nextInt(sample.length());
                text.replace(
                        at,
                        at + random.nextInt(4),
                        random.nextInt(4) == 0
                                ? sample.substring(from, Math.min(sample.length(), from + 12))
                                : PIECES.get(random.nextInt(PIECES.size())));
            }
            Throwable thrown = catchThrowable(() -> parser.parse(text.toString()));
            if (thrown != null) {
                assertThat(thrown)
                        .as("for %s", text)
                        .isInstanceOf(refusal)
                        .message()
                        .hasSizeBetween(10, 2000);
                refused++;
            }
        }
        assertThat(refused).isBetween(1, trials - 1);
    }

    @Test
    void rules() throws Exception {
        Registry registry = Registry.load();
        fuzz(
                "alltoall,reduce space=host bytes=0-4k pes=2-8 hosts=1 use=sm/mailbox; pes=9 hosts=2-inf use=hier",
                3000,
                McaException.class,
                text -> registry.parseRules(text, "a test"));
    }

    @Test
    void sizes() throws Exception {
        Param<Long> size = Param.size("size", 0);
        fuzz(
                "12.5GiB",
                20_000,
                IllegalArgumentException.class,
                text -> assertThat(size.parse(text)).isNotNegative());
    }

    @Test
    void parameterFiles() throws Exception {
        Path file = folder.resolve("a.conf");
        fuzz(
                "scoll = ^hier # why\n--mca scoll_sm_mailbox_size '2k' /* a */\nshmem_base_stall_warn=0x10\nscoll_base_rule = pes=2 use=sm\n",
                600,
                McaException.class,
                text -> Registry.load(Map.of(
                        "mca_base_param_files", Files.writeString(file, text).toString())));
    }

    @Test
    void valuesOfAMegabyteAreRefusedAtOnce() {
        for (String name : List.of("shmem_base_symmetric_size", "shmem_base_timeout", "scoll_base_rule", "scoll")) {
            for (String piece : List.of("9", "a ", "a,", "0.")) {
                assertThatThrownBy(() -> Registry.load(Map.of(name, piece.repeat(1 << 19))))
                        .isInstanceOf(McaException.class)
                        .message()
                        .hasSizeLessThan(2000);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"pe-2-of-3.json", "pe-0-of-3.totals.json"})
    void traces(String name) throws Exception {
        Path file = TraceTest.copyOfVersion1(folder).resolve(name);
        fuzz(Files.readString(file), 1500, ShmemException.class, text -> {
            Files.writeString(file, text);
            assertThat(TraceTest.pageOf(folder)).doesNotContain("NaN", "Infinity");
        });
    }

    @Test
    void aStrayMessageToTheLauncherEndsTheJobWithItsCause() throws Exception {
        RunningJob job = RunningJob.start("", 2, "runForEver");
        try (Wire stray = new Wire(SocketChannel.open(Wire.socketIn(job.folder())))) {
            stray.send(Wire.Kind.HELLO, 1, "");
            assertThat(job.launcher().await().err())
                    .isEqualTo("oshmem: a PE sent a bad message: HELLO 1 is no greeting from a new PE\n");
        }
        job.assertNothingIsLeft();
    }
}
