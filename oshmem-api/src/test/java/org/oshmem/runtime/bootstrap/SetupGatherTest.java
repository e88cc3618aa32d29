package org.oshmem.runtime.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.oshmem.JobFailedException;
import org.oshmem.ShmemException;
import org.oshmem.runtime.TestPe;
import org.oshmem.runtime.waiting.WaitRegistry;

/** Both kinds of gather must behave alike: the one through the bootstrap, and the one through symmetric memory. */
class SetupGatherTest {
    enum Medium {
        BOOTSTRAP,
        MAPPED_MEMORY,
        UNMAPPED_MEMORY
    }

    private static void run(Medium medium, int nPes, TestPe.Body<SetupGather> body) {
        if (medium == Medium.BOOTSTRAP) {
            TestPe.runBootstraps(nPes, member -> body.run(SetupGather.through(member, new WaitRegistry())));
        } else {
            TestPe.run(nPes, medium == Medium.MAPPED_MEMORY, pe -> body.run(pe.control()));
        }
    }

    private static byte[] contribution(int length, int member) {
        byte[] bytes = new byte[member == 1 ? length / 2 : length];
        new Random(length + 31L * member).nextBytes(bytes);
        return bytes;
    }

    @ParameterizedTest
    @EnumSource
    void eachMemberGetsTheBytesThatItAskedFor(Medium medium) {
        run(medium, 3, gather -> {
            int me = gather.members().myPe();
            for (int length : new int[] {4096, 0, 1, 4097, 20_000, 13}) {
                List<byte[]> all = gather.allGather(contribution(length, me));
                for (int member = 0; member < 3; member++) {
                    assertThat(all.get(member)).isEqualTo(contribution(length, member));
                }
                int next = (me + 1) % 3;
                Map<Integer, byte[]> some = gather.gatherFrom(new int[] {next}, contribution(length / 3, me));
                assertThat(some).containsOnlyKeys(next);
                assertThat(some.get(next)).isEqualTo(contribution(length / 3, next));
            }
        });
    }

    @Test
    void aLargeGatherFindsTheOneMemberThatSendsSomethingElse() {
        int nPes = 65;
        run(Medium.MAPPED_MEMORY, nPes, gather -> {
            String common = "x".repeat(4096);
            for (String odd : List.of(common, "y", common + "y")) {
                List<String> all = gather.allGather(gather.members().myPe() == 40 ? odd : common);
                for (int member = 0; member < nPes; member++) {
                    assertThat(all.get(member).equals(member == 40 ? odd : common))
                            .isTrue();
                }
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"BOOTSTRAP, 3", "MAPPED_MEMORY, 1", "MAPPED_MEMORY, 4", "MAPPED_MEMORY, 5", "UNMAPPED_MEMORY, 3"})
    void aVoteIsTrueIfAnyOneMemberSaysSo(Medium medium, int nPes) {
        run(medium, nPes, gather -> {
            for (int voter = 0; voter < nPes; voter++) {
                assertThat(gather.anyOf(gather.members().myPe() == voter)).isTrue();
                assertThat(gather.anyOf(false)).isFalse();
                assertThat(gather.anyOf(false)).isFalse();
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void allLearnTheLowestMembersProblemCutToFit(Medium medium) {
        run(medium, 3, gather -> {
            int me = gather.members().myPe();
            assertThat(gather.firstProblem(null)).isNull();
            assertThat(gather.firstProblem(me == 0 ? null : "full " + me)).isEqualTo("PE 1: full 1");
            assertThat(gather.firstProblem(me == 2 ? "€".repeat(5000) : null)).isEqualTo("PE 2: " + "€".repeat(1000));
        });
    }

    @ParameterizedTest
    @EnumSource
    void keysAreNewAndEqualOnAllMembers(Medium medium) {
        run(medium, 2, gather -> {
            List<Long> keys = Stream.generate(gather::nextKey).limit(20).toList();
            assertThat(keys).doesNotHaveDuplicates();
            assertThat(gather.allGather(keys.toString())).containsOnly(keys.toString());
        });
    }

    @Test
    void aFailedJobIsNotMistakenForALocalProblem() {
        assertThat(SetupGather.problemOf(() -> {
                    throw new ShmemException("full");
                }))
                .isEqualTo("full");
        assertThatThrownBy(() -> SetupGather.problemOf(() -> {
                    throw new JobFailedException(0, "lost", null);
                }))
                .isInstanceOf(JobFailedException.class);
    }
}
