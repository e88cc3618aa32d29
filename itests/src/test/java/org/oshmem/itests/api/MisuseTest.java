package org.oshmem.itests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.oshmem.Cmp;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.SignalOp;
import org.oshmem.Span;
import org.oshmem.SymmetricLongs;
import org.oshmem.itests.program.Launch;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;
import org.oshmem.mca.McaException;

class MisuseTest {
    record Fixture(Shmem shmem, SymmetricLongs a, SymmetricLongs b, SymmetricLongs freed) {}

    private static Arguments bad(Class<? extends Exception> type, String message, Consumer<Fixture> call) {
        return Arguments.of(message, type, call);
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    static Stream<Arguments> badCalls() {
        var index = IndexOutOfBoundsException.class;
        var argument = IllegalArgumentException.class;
        var state = IllegalStateException.class;
        return Stream.of(
                bad(index, "p on PE #: index 8 is outside the array, of length 8", x -> x.shmem.p(x.a, 8, 1, 0)),
                bad(index, "g on PE #: index -1 is outside", x -> x.shmem.g(x.a, -1, 0)),
                bad(index, "p on PE #: index 2305843009213693952 is outside", x -> x.shmem.p(x.a, 1L << 61, 1, 0)),
                bad(
                        index,
                        "set on PE #: index 2 is outside the array, of length 2",
                        x -> x.a.slice(1, 2).set(2, 1)),
                bad(index, "atomicAdd on PE #: index 8", x -> x.shmem.atomicAdd(x.a, 8, 1, 0)),
                bad(index, "waitUntil on PE #: index 9", x -> x.shmem.waitUntil(x.a, 9, Cmp.EQ, 0)),
                bad(index, "slice on PE #: 4 elements from index 5 do not fit", x -> x.a.slice(5, 4)),
                bad(
                        index,
                        "put on PE #: 9 elements from index 0 do not fit in dest, of length 8",
                        x -> x.shmem.put(x.a, Span.of(new long[9]), 9, 0)),
                bad(
                        index,
                        "put on PE #: 3 elements from index 0 do not fit in source, of length 2",
                        x -> x.shmem.put(x.a, Span.of(new long[2]), 3, 0)),
                bad(
                        index,
                        "get on PE #: 9223372036854775807 elements from index 1",
                        x -> x.shmem.get(x.a, 1, x.b, 1, Long.MAX_VALUE, 0)),
                bad(index, "copyFrom on PE #: 9 elements", x -> x.a.copyFrom(Span.of(new long[9]))),
                bad(
                        index,
                        "iput on PE #: 5 elements at stride 2 need a dest of length 9, but it has 8",
                        x -> x.shmem.iput(x.a, x.b, 2, 1, 5, 0)),
                bad(
                        index,
                        "iget on PE #: 5 elements at stride 4611686018427387904 need a source of length 18446744073709551617",
                        x -> x.shmem.iget(x.a, x.b, 1, 1L << 62, 5, 0)),
                bad(
                        index,
                        "alltoall on PE #: 10 elements need a dest of length 10",
                        x -> x.shmem.world().alltoall(x.a, x.b, 5)),
                bad(
                        index,
                        "alltoalls on PE #: 4 elements at stride 3 need a source of length 10",
                        x -> x.shmem.world().alltoalls(x.a, x.b, 1, 3, 2)),
                bad(argument, "p on PE #: the target PE is 2; it must be from 0 to 1", x -> x.shmem.p(x.a, 0, 1, 2)),
                bad(argument, "put on PE #: the target PE is -1", x -> x.shmem.put(x.a, x.b, 0, -1)),
                bad(argument, "atomicSwap on PE #: the target PE is 7", x -> x.shmem.atomicSwap(x.a, 0, 1, 7)),
                bad(argument, "get on PE #: count is -1", x -> x.shmem.get(x.a, x.b, -1, 0)),
                bad(
                        argument,
                        "iput on PE #: the dest stride is 0; it must be at least 1",
                        x -> x.shmem.iput(x.a, x.b, 0, 1, 2, 0)),
                bad(
                        argument,
                        "alltoalls on PE #: the source stride is -1",
                        x -> x.shmem.world().alltoalls(x.a, x.b, 1, -1, 1)),
                bad(
                        argument,
                        "alltoall on PE #: count is -3",
                        x -> x.shmem.world().alltoall(x.a, x.b, -3)),
                bad(
                        argument,
                        "alltoall on PE #: count is 4611686018427387904, which overflows",
                        x -> x.shmem.world().alltoall(x.a, x.b, 1L << 62)),
                bad(argument, "overlap", x -> x.shmem.world().alltoall(x.a, x.a.slice(3, 4), 2)),
                bad(
                        argument,
                        "put on PE #: dest holds long but source holds int",
                        x -> x.shmem.put(x.a, (Span) Span.of(new int[8]), 1, 0)),
                bad(argument, "malloc(long, -1) on PE #: count is -1", x -> x.shmem.mallocLongs(-1)),
                bad(argument, "is a slice; pass the whole array", x -> x.shmem.free(x.a.slice(0, 4))),
                bad(
                        argument,
                        "12 bytes is not a whole number of longs",
                        _ -> Span.ofLongs(MemorySegment.ofArray(new int[3]))),
                bad(
                        index,
                        "ibput on PE #: 3 blocks of 2 at stride 4 need a dest of length 10",
                        x -> x.shmem.ibput(x.a, x.b, 4, 2, 2, 3, 0)),
                bad(
                        index,
                        "putSignal on PE #: index 8",
                        x -> x.shmem.putSignal(x.a, x.b, 1, x.b, 8, 1, SignalOp.SET, 0)),
                bad(
                        index,
                        "fcollect on PE #: 10 elements from index 0 do not fit in dest",
                        x -> x.shmem.world().fcollect(x.a, x.b, 5)),
                bad(
                        index,
                        "alltoallv on PE #: 9223372036854775807 elements from index 1",
                        x -> x.shmem.world().alltoallv(x.a, new long[2], x.b, new long[] {1, Long.MAX_VALUE})),
                bad(
                        argument,
                        "reduceScatter on PE #: count is 4611686018427387904, which overflows",
                        x -> x.shmem.world().reduceScatter(Op.SUM, x.a, x.b, 1L << 62)),
                bad(
                        argument,
                        "ibget on PE #: the source stride is 1; it must be at least 2",
                        x -> x.shmem.ibget(x.a, x.b, 2, 1, 2, 2, 0)),
                bad(
                        argument,
                        "the signal word lies within dest",
                        x -> x.shmem.putSignal(x.a, x.b, 4, x.a, 3, 1, SignalOp.ADD, 0)),
                bad(
                        argument,
                        "reduce on PE #: SUM.fp16() takes arrays of shorts",
                        x -> x.shmem.world().reduce(Op.SUM.fp16(), x.a, x.b, 1)),
                bad(
                        argument,
                        "inscan on PE #: AVG makes no scan",
                        x -> x.shmem.world().inscan(Op.AVG, x.a, x.b, 1)),
                bad(
                        argument,
                        "reduce on PE #: dest, long[8]#2, and source, long[7]#2+1, overlap",
                        x -> x.shmem.world().reduce(Op.SUM, x.a, x.a.slice(1, 7), 2)),
                bad(
                        argument,
                        "alltoallv on PE #: dest and source overlap",
                        x -> x.shmem.world().alltoallv(x.a, new long[2], x.a, new long[] {1, 1})),
                bad(
                        argument,
                        "the last member is 3; it must be from 0 to 1",
                        x -> x.shmem.world().splitStrided(1, 2, 2)),
                bad(
                        argument,
                        "a stride of 0 needs a size of 1",
                        x -> x.shmem.world().splitStrided(0, 0, 2)),
                bad(argument, "do not name PEs from 0 to 1", x -> x.shmem.activeSet(0, 1, 2)),
                bad(argument, "must be a power of two", x -> x.shmem.align(ElementType.INT, 24, 1)),
                bad(argument, "the mask has length 1, but the array has 8", x -> {
                    boolean _ = x.shmem.testAll(x.a, new boolean[1], Cmp.EQ, 0);
                }),
                bad(
                        argument,
                        "recv on PE #: the span to be written is read-only",
                        x -> x.shmem
                                .world()
                                .exchange()
                                .recv(Span.ofLongs(x.a.segment().asReadOnly()), 0)),
                bad(state, "clearLock on PE #: this PE does not hold the lock", x -> x.shmem.clearLock(x.a, 0)),
                bad(
                        state,
                        "the world and shared teams last as long as the job",
                        x -> x.shmem.world().close()),
                bad(state, "p on PE #: the array, long[8]#1, has been freed", x -> x.shmem.p(x.freed, 0, 1, 0)),
                bad(state, "fill on PE #: the array, long[8]#1, has been freed", x -> x.freed.fill(1)),
                bad(state, "put on PE #: source, long[8]#1, has been freed", x -> x.shmem.put(x.a, x.freed, 1, 0)),
                bad(
                        state,
                        "alltoall on PE #: dest, long[8]#1, has been freed",
                        x -> x.shmem.world().alltoall(x.freed, x.b, 1)),
                bad(state, "free on PE #: the array, long[8]#1, has been freed", x -> x.shmem.free(x.freed)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("badCalls")
    void namesTheCauseAndChangesNothing(String message, Class<? extends Exception> type, Consumer<Fixture> call) {
        TestJob.run(2, "", shmem -> {
            SymmetricLongs freed = shmem.mallocLongs(8);
            shmem.free(freed);
            // The first takes the freed array's place, and the last guards the end of the second.
            List<SymmetricLongs> arrays = List.of(shmem.mallocLongs(8), shmem.mallocLongs(8), shmem.mallocLongs(8));
            IntStream.range(0, 3).forEach(i -> arrays.get(i).fill(10 + i));
            shmem.barrierAll();
            assertThatThrownBy(() -> call.accept(new Fixture(shmem, arrays.get(0), arrays.get(1), freed)))
                    .isExactlyInstanceOf(type)
                    .hasMessageContaining(message.replace("PE #", "PE " + shmem.myPe()));
            shmem.barrierAll();
            IntStream.range(0, 3)
                    .forEach(i -> assertThat(arrays.get(i).toArray()).containsOnly(10 + i));
        });
    }

    @Test
    void handlesOfAClosedJobThrow() {
        Shmem shmem = Shmem.init();
        SymmetricLongs array = shmem.mallocLongs(4), slice = array.slice(1, 2);
        shmem.close();
        shmem.close();
        for (Runnable call : List.<Runnable>of(
                () -> slice.get(0),
                () -> shmem.p(array, 0, 1, 0),
                shmem::barrierAll,
                shmem::quiet,
                () -> shmem.mallocInts(1),
                shmem::device)) {
            assertThatThrownBy(call::run)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("closed");
        }
        try (Shmem again = Shmem.init()) {
            assertThatThrownBy(() -> again.g(array, 0, 0)).hasMessageContaining("belongs to a job that is closed");
        }
    }

    @Test
    void anotherPesArrayIsRefused() {
        SymmetricLongs[] arrays = new SymmetricLongs[2];
        TestJob.run(2, "", shmem -> {
            arrays[shmem.myPe()] = shmem.mallocLongs(1);
            shmem.barrierAll();
            assertThatThrownBy(() -> shmem.p(arrays[1 - shmem.myPe()], 0, 1, 0))
                    .hasMessageContaining("belongs to another PE or job: PE " + (1 - shmem.myPe()));
        });
    }

    @Test
    void aMisspeltParameterStopsInit() {
        assertThatThrownBy(() -> TestJob.run(2, "scoll_sm_priorty=1", _ -> {}))
                .isInstanceOf(McaException.class)
                .hasMessageContaining("did you mean scoll_sm_priority?");
    }

    @Test
    void aBadNumberOfPesIsRefused() {
        assertThatThrownBy(() -> Shmem.run(0, _ -> {})).hasMessage("run: nPes is 0; it must be from 1 to 4096");
    }

    @Test
    @Concurrent
    void askingForAGpuWhereThereIsNoneSaysWhy() throws Exception {
        Run.Result result = Launch.scenario("-n 2 -x CUDA_VISIBLE_DEVICES=", "askForGpu")
                .await()
                .assertQuietSuccess();
        assertThat(result.lines())
                .hasSize(2)
                .allSatisfy(line -> assertThat(line)
                        .contains("no GPU can be used")
                        .containsAnyOf("libcuda.so.1 was not found", "CUDA_ERROR_NO_DEVICE"));
    }
}
