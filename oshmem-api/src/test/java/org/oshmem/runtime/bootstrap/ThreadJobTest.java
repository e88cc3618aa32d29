package org.oshmem.runtime.bootstrap;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.JobFailedException;
import org.oshmem.runtime.TestPe;

class ThreadJobTest {
    private final ThreadJob job = new ThreadJob(2, false);

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 5})
    void gathersBackToBackDoNotMix(int nPes) {
        TestPe.runBootstraps(nPes, member -> {
            for (byte round = 0; round < 30; round++) {
                List<byte[]> all = member.allGather(new byte[] {round, (byte) member.rank()});
                for (byte pe = 0; pe < nPes; pe++) {
                    assertThat(all.get(pe)).isEqualTo(new byte[] {round, pe});
                }
            }
        });
    }

    @Test
    void aGatherNamesWhoIsMissingAndFailsOnceThatPeEnds() throws Exception {
        FutureTask<Throwable> gather =
                new FutureTask<>(() -> catchThrowable(() -> job.member(0).allGather(new byte[0])));
        assertThat(job.member(0).missing()).isEmpty();
        Thread.ofPlatform().daemon().start(gather);
        long deadline = System.nanoTime() + SECONDS.toNanos(20);
        while (job.member(0).missing().isEmpty() && System.nanoTime() - deadline < 0) {
            Thread.sleep(1);
        }
        assertThat(job.member(0).missing()).containsExactly(1);
        job.ended(1);
        assertThat(gather.get(20, SECONDS))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("PE 1 ended while PE 0 waits");
    }

    @Test
    @Timeout(20)
    void anInterruptFailsTheJobAndIsKept() {
        Thread.currentThread().interrupt();
        Throwable thrown = catchThrowable(() -> job.member(1).allGather(new byte[0]));
        assertThat(Thread.interrupted()).isTrue();
        assertThat(thrown).hasMessageContaining("PE 1 was interrupted");
    }

    @Test
    void aLateListenerHearsOfTheFirstFailureAndAClosedOneOfNone() {
        List<String> heard = new ArrayList<>();
        job.member(0).onFailure((_, reason) -> heard.add("PE 0: " + reason));
        job.member(0).close();
        job.abort(1, "first");
        job.abort(0, "second");
        job.member(1).onFailure((_, reason) -> heard.add("PE 1: " + reason));
        assertThat(heard).containsExactly("PE 1: first");
    }

    @Test
    void onlyTheFirstGlobalExitCounts() {
        job.member(1).exit(3);
        job.member(0).exit(4);
        assertThat(job.failure().toException(null).exitStatus()).hasValue(3);
        assertThat(job.failure().culprit()).isEqualTo(1);
    }

    @Test
    void aGlobalExitDoesNotHideAnEarlierFailure() {
        job.abort(1, "lost");
        job.member(0).exit(0);
        assertThat(job.failure().toException(null).exitStatus()).isEmpty();
    }
}
