package org.oshmem.runtime.message;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.runtime.TestPe;
import org.oshmem.runtime.util.Members;

class TaggedPipesTest {
    private static final int[][] GROUPS = {{0, 1, 2}, {0, 1}, {2, 0}, {1}, {0, 1, 2}};

    /** From nothing to several times what a pipe holds. */
    private static byte[] bytesOf(int group, int round, int pe) {
        Random random = new Random((group * 100L + round) * 100 + pe);
        byte[] bytes = new byte[round % 3 == 0 ? 0 : random.nextInt(3000)];
        random.nextBytes(bytes);
        return bytes;
    }

    @ParameterizedTest(name = "mapped: {0}")
    @ValueSource(booleans = {true, false})
    void gathersThatShareTheirPipesDoNotMix(boolean mapped) {
        TestPe.run(3, mapped, pe -> {
            TaggedPipes pipes = new TaggedPipes(pe.newRegion(TaggedPipes.bytes(3)), 0, pe.world.spml, pe.world.members);
            List<FutureTask<Void>> threads = new ArrayList<>();
            for (int i = 0; i < GROUPS.length; i++) {
                int group = i;
                Members members = pe.world.members.select(GROUPS[group]);
                if (members != null) {
                    threads.add(new FutureTask<>(() -> gatherRounds(pe, pipes, group, members), null));
                    Thread.ofPlatform().daemon().start(threads.getLast());
                }
            }
            for (FutureTask<Void> thread : threads) {
                thread.get(20, TimeUnit.SECONDS);
            }
        });
    }

    private static void gatherRounds(TestPe pe, TaggedPipes pipes, int group, Members members) {
        for (int round = 0; round < 10; round++) {
            List<byte[]> all =
                    pipes.allGather(members, ~group, bytesOf(group, round, pe.me), pe.backoff.waiter(() -> "the test"));
            for (int member = 0; member < members.size(); member++) {
                assertThat(all.get(member)).isEqualTo(bytesOf(group, round, members.worldPe(member)));
            }
        }
    }
}
