package org.oshmem.itests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.itests.fake.TrialComponent;
import org.oshmem.itests.support.TestJob;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Subgroup;

/** How an alltoallv on the host reaches the team's algorithms. */
class AlltoallvTest {
    private static long count(int sender, int receiver, int unit) {
        return (long) ((sender + 2 * receiver) % 3) * unit;
    }

    private static LongStream block(int sender, int receiver, int unit) {
        return LongStream.range(0, count(sender, receiver, unit)).map(i -> 100 * i + 10L * sender + receiver);
    }

    private static void exchangeJavaArrays(Shmem shmem, int unit) {
        int me = shmem.myPe(), n = shmem.nPes();
        long[] source = IntStream.range(0, n)
                .boxed()
                .flatMapToLong(pe -> block(me, pe, unit))
                .toArray();
        long[] expected = IntStream.range(0, n)
                .boxed()
                .flatMapToLong(pe -> block(pe, me, unit))
                .toArray();
        long[] dest = new long[expected.length];
        long[] sent = IntStream.range(0, n).mapToLong(pe -> count(me, pe, unit)).toArray();
        shmem.world().alltoallv(Span.of(dest), new long[n], Span.of(source), sent);
        assertThat(dest).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"2,1,1", "5,9,1", "2,70000,3"})
    void aPluginThatNeedsSymmetricArraysGetsJavaArraysInPieces(int n, int unit, int pieces) {
        AtomicInteger calls = new AtomicInteger();
        Candidate pull = Candidate.of("pull", Collective.ALLTOALLV, context -> {
            Subgroup all = context.subgroup(_ -> 0);
            return call -> {
                calls.incrementAndGet();
                for (int pe = 0; pe < n; pe++) {
                    long from = call.sourceOffset() + call.blocks().startInSourceOf(pe), to = call.blockStart(pe);
                    context.spml()
                            .get(
                                    call.dest(),
                                    call.destOffset() + to,
                                    call.source(),
                                    from,
                                    call.blockStart(pe + 1) - to,
                                    pe);
                }
                all.barrier();
            };
        });
        TrialComponent.run(n, "", _ -> List.of(pull), shmem -> exchangeJavaArrays(shmem, unit));
        assertThat(calls).hasValue(n * pieces);
    }

    @Test
    void itNeedsNoComponentThatOffersIt() {
        TestJob.run(3, "scoll=sm", shmem -> exchangeJavaArrays(shmem, 9));
    }

    @Test
    void messagesThatAnAlgorithmLeavesUndoneFailTheJob() {
        Candidate forgetful = Candidate.of(
                        "forgetful",
                        Collective.ALLTOALLV,
                        context ->
                                call -> call.blocks().send(1 - context.group().myPe()))
                .forAnySpans();
        assertThatThrownBy(
                        () -> TrialComponent.run(2, "", _ -> List.of(forgetful), shmem -> exchangeJavaArrays(shmem, 9)))
                .hasMessageContaining("did not complete them");
    }
}
