package org.oshmem.itests.api;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.oshmem.ActiveSet;
import org.oshmem.ElementType;
import org.oshmem.JobFailedException;
import org.oshmem.MessageGroup;
import org.oshmem.NonBlockingTeam;
import org.oshmem.Op;
import org.oshmem.Request;
import org.oshmem.Shmem;
import org.oshmem.ShmemException;
import org.oshmem.SignalOp;
import org.oshmem.Span;
import org.oshmem.Symmetric;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.StreamTeam;
import org.oshmem.itests.support.OnEveryRoute;
import org.oshmem.itests.support.TestJob;

/**
 * Tries each kind of span on each call. PE 0 makes the bad calls alone, so one that started would never end, or would
 * spoil the good calls that follow.
 */
@Timeout(60)
class UnusableSpanTest {
    private static final String EMULATED_GPU = "spml=^cuda spml_emulated_priority=1";

    /** Long enough for a message to take several slots, or to go by address. */
    private static final int LENGTH = 4000;

    /** A span, with what a call must throw for it. */
    private record Bad(Span<Long> span, Class<? extends Throwable> type, String text) {}

    private static <T> T onAnotherThread(Callable<T> work) throws Exception {
        FutureTask<T> task = new FutureTask<>(work);
        Thread.ofPlatform().start(task).join(20_000);
        return task.get(0, SECONDS);
    }

    private static MemorySegment allocate(Arena arena) {
        return arena.allocate(8L * LENGTH, 8);
    }

    /** Collective: spans that no call may take. */
    private static List<Bad> unusable(Shmem shmem, AtomicReferenceArray<Span<Long>> ofEachPe) throws Exception {
        SymmetricLongs freed = shmem.mallocLongs(LENGTH);
        ofEachPe.set(shmem.myPe(), shmem.mallocLongs(LENGTH));
        shmem.free(freed);
        List<Bad> spans = new ArrayList<>();
        spans.add(new Bad(freed, IllegalStateException.class, "has been freed"));
        spans.add(new Bad(ofEachPe.get(1 - shmem.myPe()), IllegalArgumentException.class, "another PE"));
        spans.add(new Bad(ofEachPe.get(2), IllegalStateException.class, "a job that is closed"));
        try (Arena arena = Arena.ofConfined()) {
            spans.add(new Bad(Span.ofLongs(allocate(arena)), IllegalStateException.class, "closed"));
        }
        Span<Long> confined = onAnotherThread(() -> Span.ofLongs(allocate(Arena.ofConfined())));
        spans.add(new Bad(confined, WrongThreadException.class, "thread"));
        return spans;
    }

    private static AtomicReferenceArray<Span<Long>> withAnArrayOfAClosedJob() {
        AtomicReferenceArray<Span<Long>> arrays = new AtomicReferenceArray<>(3);
        TestJob.run(1, "", shmem -> arrays.set(2, shmem.mallocLongs(LENGTH)));
        return arrays;
    }

    private static void assertRefused(Map<String, Consumer<Span<Long>>> calls, Bad bad) {
        calls.forEach((name, call) -> assertThat(catchThrowable(() -> call.accept(bad.span())))
                .as("%s with a span that is refused as \"%s\"", name, bad.text())
                .isExactlyInstanceOf(bad.type())
                .hasMessageContaining(bad.text()));
    }

    private static long[] counts() {
        return new long[] {LENGTH / 2, LENGTH / 2};
    }

    private static Map<String, Consumer<Span<Long>>> callsThatRead(Shmem shmem, SymmetricLongs array) {
        Team team = shmem.world();
        return Map.of(
                "send", span -> team.exchange().send(span, 1).run(),
                "alltoallv", span -> team.alltoallv(array, new long[2], span, counts()),
                "non-blocking alltoallv",
                        span -> await(team.nonBlocking().alltoallv(array, new long[2], span, counts())),
                "put", span -> shmem.put(array, span, LENGTH, 1),
                "putNbi", span -> shmem.putNbi(array, span, LENGTH, 1),
                "iput", span -> shmem.iput(array, span, 2, 3, 100, 1),
                "putSignal", span -> shmem.putSignal(array, span, 100, array, 100, 1, SignalOp.SET, 1));
    }

    private static Map<String, Consumer<Span<Long>>> twoSidedCallsThatWrite(Shmem shmem, SymmetricLongs array) {
        Team team = shmem.world();
        return Map.of(
                "recv", span -> team.exchange().recv(span, 1).run(),
                "alltoallv", span -> team.alltoallv(span, new long[2], array, counts()),
                "non-blocking alltoallv",
                        span -> await(team.nonBlocking().alltoallv(span, new long[2], array, counts())));
    }

    private static Map<String, Consumer<Span<Long>>> oneSidedCallsThatWrite(Shmem shmem, SymmetricLongs array) {
        return Map.of(
                "get", span -> shmem.get(span, array, LENGTH, 1),
                "getNbi", span -> shmem.getNbi(span, array, LENGTH, 1),
                "iget", span -> shmem.iget(span, array, 2, 3, 100, 1),
                "atomicSwapNbi", span -> shmem.atomicSwapNbi(span, array, 0, 1, 1));
    }

    private static void await(Request request) {
        request.await();
    }

    private static void assertGoesOn(Shmem shmem, SymmetricLongs untouched) {
        shmem.barrierAll();
        assertThat(untouched.toArray()).containsOnly(0);
        long[] theirs = new long[1];
        int peer = 1 - shmem.myPe();
        shmem.world()
                .exchange()
                .send(Span.of(new long[] {7 + peer}), peer)
                .recv(Span.of(theirs), peer)
                .run();
        assertThat(theirs).containsExactly(7 + shmem.myPe());
    }

    @OnEveryRoute
    void callsThatTakeAnySpanRefuseAnUnusableOneBeforeTheyStart(String settings) {
        AtomicReferenceArray<Span<Long>> ofEachPe = withAnArrayOfAClosedJob();
        TestJob.run(2, settings, shmem -> {
            SymmetricLongs array = shmem.mallocLongs(LENGTH);
            List<Bad> spans = unusable(shmem, ofEachPe);
            if (shmem.myPe() == 0) {
                for (Bad bad : spans) {
                    assertRefused(callsThatRead(shmem, array), bad);
                    assertRefused(twoSidedCallsThatWrite(shmem, array), bad);
                    assertRefused(oneSidedCallsThatWrite(shmem, array), bad);
                }
                for (MemorySegment memory :
                        List.of(allocate(Arena.ofAuto()), MemorySegment.ofArray(new long[LENGTH]))) {
                    Bad readOnly =
                            new Bad(Span.ofLongs(memory.asReadOnly()), IllegalArgumentException.class, "read-only");
                    assertRefused(twoSidedCallsThatWrite(shmem, array), readOnly);
                    assertRefused(oneSidedCallsThatWrite(shmem, array), readOnly);
                    assertRefused(Map.of("copyFrom", span -> span.copyFrom(array)), readOnly);
                }
                try (Arena arena = Arena.ofConfined()) {
                    Bad confined = new Bad(Span.ofLongs(allocate(arena)), IllegalArgumentException.class, "ofShared");
                    for (var calls : List.of(callsThatRead(shmem, array), twoSidedCallsThatWrite(shmem, array))) {
                        assertRefused(Map.of("non-blocking alltoallv", calls.get("non-blocking alltoallv")), confined);
                    }
                }
            }
            assertGoesOn(shmem, array);
            assertAwkwardSpansWork(shmem, array);
        });
    }

    /** Memory that is misaligned, backed by another type of array, or read-only as a source. */
    private static void assertAwkwardSpansWork(Shmem shmem, SymmetricLongs array) {
        int me = shmem.myPe(), peer = 1 - me;
        long[] values = LongStream.range(0, LENGTH).toArray();
        try (Arena arena = Arena.ofShared()) {
            for (MemorySegment memory :
                    List.of(arena.allocate(16L * LENGTH + 3, 8), MemorySegment.ofArray(new byte[16 * LENGTH + 3]))) {
                MemorySegment from = memory.asSlice(1, 8L * LENGTH), to = memory.asSlice(8L * LENGTH + 3);
                MemorySegment.copy(values, 0, from, JAVA_LONG_UNALIGNED, 0, LENGTH);
                Span<Long> source = Span.ofLongs(from.asReadOnly()), dest = Span.ofLongs(to);
                shmem.world().exchange().send(source, peer).recv(dest, peer).run();
                assertThat(to.mismatch(from)).isEqualTo(-1);
                shmem.world()
                        .nonBlocking()
                        .alltoallv(dest, new long[2], source, counts())
                        .await();
                assertThat(to.getAtIndex(JAVA_LONG_UNALIGNED, LENGTH - 1)).isEqualTo((me + 1L) * LENGTH / 2 - 1);
                shmem.iput(array, source, 2, 3, 100, peer);
                shmem.quiet();
                shmem.iget(dest, array, 5, 2, 100, peer);
                assertThat(to.getAtIndex(JAVA_LONG_UNALIGNED, 5 * 99)).isEqualTo(3 * 99);
            }
        }
    }

    private static Map<String, BiConsumer<Symmetric<Long>, Symmetric<Long>>> collectives(
            Shmem shmem, SymmetricLongs pSync, DeviceStream stream) {
        Team team = shmem.world();
        NonBlockingTeam later = team.nonBlocking();
        ActiveSet set = shmem.activeSet(0, 0, 2);
        StreamTeam ordered = team.on(stream);
        Map<String, BiConsumer<Symmetric<Long>, Symmetric<Long>>> calls = new LinkedHashMap<>();
        calls.put("broadcast", (to, from) -> team.broadcast(to, from, 4, 0));
        calls.put("collect", (to, from) -> team.collect(to, from, 4));
        calls.put("fcollect", (to, from) -> team.fcollect(to, from, 4));
        calls.put("alltoall", (to, from) -> team.alltoall(to, from, 4));
        calls.put("alltoalls", (to, from) -> team.alltoalls(to, from, 1, 2, 4));
        calls.put("alltoallv", (to, from) -> team.alltoallv(to, new long[2], from, new long[] {4, 4}));
        calls.put("reduce", (to, from) -> team.reduce(Op.SUM, to, from, 4));
        calls.put("reduceScatter", (to, from) -> team.reduceScatter(Op.SUM, to, from, 4));
        calls.put("inscan", (to, from) -> team.inscan(Op.SUM, to, from, 4));
        calls.put("exscan", (to, from) -> team.exscan(Op.SUM, to, from, 4));
        calls.put("non-blocking broadcast", (to, from) -> await(later.broadcast(to, from, 4, 0)));
        calls.put("non-blocking collect", (to, from) -> await(later.collect(to, from, 4)));
        calls.put("non-blocking fcollect", (to, from) -> await(later.fcollect(to, from, 4)));
        calls.put("non-blocking alltoall", (to, from) -> await(later.alltoall(to, from, 4)));
        calls.put("non-blocking alltoalls", (to, from) -> await(later.alltoalls(to, from, 1, 2, 4)));
        calls.put(
                "non-blocking alltoallv",
                (to, from) -> await(later.alltoallv(to, new long[2], from, new long[] {4, 4})));
        calls.put("non-blocking reduce", (to, from) -> await(later.reduce(Op.SUM, to, from, 4)));
        calls.put("non-blocking reduceScatter", (to, from) -> await(later.reduceScatter(Op.SUM, to, from, 4)));
        calls.put("non-blocking inscan", (to, from) -> await(later.inscan(Op.SUM, to, from, 4)));
        calls.put("non-blocking exscan", (to, from) -> await(later.exscan(Op.SUM, to, from, 4)));
        calls.put("a set's broadcast", (to, from) -> set.broadcast(to, from, 4, 0, pSync));
        calls.put("a set's collect", (to, from) -> set.collect(to, from, 4, pSync));
        calls.put("a set's fcollect", (to, from) -> set.fcollect(to, from, 4, pSync));
        calls.put("a set's alltoall", (to, from) -> set.alltoall(to, from, 4, pSync));
        calls.put("a set's alltoalls", (to, from) -> set.alltoalls(to, from, 1, 2, 4, pSync));
        calls.put("a set's reduce", (to, from) -> set.reduce(Op.SUM, to, from, 4, pSync));
        calls.put("a stream's broadcast", (to, from) -> ordered.broadcast(to, from, 4, 0));
        calls.put("a stream's collect", (to, from) -> ordered.collect(to, from, 4));
        calls.put("a stream's fcollect", (to, from) -> ordered.fcollect(to, from, 4));
        calls.put("a stream's alltoall", (to, from) -> ordered.alltoall(to, from, 4));
        calls.put("a stream's alltoalls", (to, from) -> ordered.alltoalls(to, from, 1, 2, 4));
        calls.put("a stream's reduce", (to, from) -> ordered.reduce(Op.SUM, to, from, 4));
        calls.put("a stream's reduceScatter", (to, from) -> ordered.reduceScatter(Op.SUM, to, from, 4));
        calls.put("a stream's inscan", (to, from) -> ordered.inscan(Op.SUM, to, from, 4));
        calls.put("a stream's exscan", (to, from) -> ordered.exscan(Op.SUM, to, from, 4));
        calls.put("a stream's copy", (to, from) -> stream.copy(to, from, 4));
        return calls;
    }

    @Test
    void everyCollectiveRefusesAnUnusableArrayBeforeItStarts() {
        AtomicReferenceArray<SymmetricLongs> ofEachPe = new AtomicReferenceArray<>(2);
        TestJob.run(2, EMULATED_GPU, shmem -> {
            SymmetricLongs onHost = shmem.mallocLongs(20), good = shmem.device().mallocLongs(20);
            SymmetricLongs freed = shmem.device().mallocLongs(20);
            ofEachPe.set(shmem.myPe(), shmem.device().mallocLongs(20));
            shmem.free(freed);
            try (DeviceStream stream = shmem.device().createStream()) {
                for (int round = 0; shmem.myPe() == 0 && round < 2; round++) {
                    boolean isDest = round == 0;
                    Map<String, Consumer<Span<Long>>> calls = new LinkedHashMap<>();
                    collectives(shmem, onHost, stream)
                            .forEach((name, call) -> calls.put(name, span -> {
                                Symmetric<Long> bad = (Symmetric<Long>) span;
                                call.accept(isDest ? bad : good, isDest ? good : bad);
                            }));
                    assertRefused(calls, new Bad(freed, IllegalStateException.class, "has been freed"));
                    assertRefused(calls, new Bad(ofEachPe.get(1), IllegalArgumentException.class, "another PE"));
                    assertRefused(calls, new Bad(onHost, IllegalArgumentException.class, "host memory"));
                    // What these two need of dest depends on the other members' counts.
                    calls.keySet().removeIf(name -> name.matches("(.* )?collect") || (isDest && name.endsWith("v")));
                    assertRefused(calls, new Bad(good.slice(2, 18), IllegalArgumentException.class, "overlap"));
                    assertRefused(calls, new Bad(ofEachPe.get(0).slice(0, 3), IndexOutOfBoundsException.class, "3"));
                }
            }
            assertGoesOn(shmem, onHost);
        });
    }

    @Test
    void deviceMessagesThatCannotRunLeaveTheJobRunning() {
        AtomicReferenceArray<Span<Long>> wrapped = new AtomicReferenceArray<>(2);
        TestJob.run(2, EMULATED_GPU, shmem -> {
            SymmetricLongs onHost = shmem.mallocLongs(1), array = shmem.device().mallocLongs(8);
            wrapped.set(shmem.myPe(), shmem.device().wrap(ElementType.LONG, array.deviceAddress(), 8));
            shmem.barrierAll();
            Team team = shmem.world();
            if (shmem.myPe() == 0) {
                assertThatThrownBy(() -> team.exchange().send(wrapped.get(1), 1))
                        .hasMessageContaining("another PE");

                assertThatThrownBy(() -> team.exchange().send(array, 1).run())
                        .isExactlyInstanceOf(ShmemException.class)
                        .hasMessageContaining("need a GPU that runs them");
            }
            assertGoesOn(shmem, onHost);
        });
    }

    @Test
    void aGroupChecksItsSpansAgainWhenItRuns() {
        TestJob.run(2, "", shmem -> {
            SymmetricLongs array = shmem.mallocLongs(1);
            MessageGroup group = shmem.world().exchange().send(array, 1 - shmem.myPe());
            try (Arena arena = Arena.ofConfined()) {
                group.recv(Span.ofLongs(arena.allocate(8)), 1 - shmem.myPe());
            }
            assertThatThrownBy(group::run)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("closed");
            assertGoesOn(shmem, array);
        });
    }

    @OnEveryRoute
    void aGroupMayReceiveIntoWhatItSends(String settings) {
        TestJob.run(2, settings, shmem -> {
            int peer = 1 - shmem.myPe();
            SymmetricLongs array = shmem.mallocLongs(50_000);
            array.fill(shmem.myPe());
            shmem.world().exchange().recv(array, peer).send(array, peer).run();
            assertThat(array.toArray())
                    .isEqualTo(LongStream.generate(() -> peer).limit(50_000).toArray());
        });
    }

    @Test
    void aNonBlockingCollectThatOverlapsThrowsOnEveryMemberAsTheBlockingOneDoes() {
        TestJob.run(2, "", shmem -> {
            SymmetricLongs array = shmem.mallocLongs(8);
            Request request = shmem.world().nonBlocking().collect(array, array.slice(5, 3), 3);
            assertThatThrownBy(request::await)
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("overlap");
            assertGoesOn(shmem, array);
        });
    }

    @Test
    void freeingWaitsForNonBlockingCallsAndTheirCountsAreCopied() {
        TestJob.run(2, "", shmem -> {
            Team team = shmem.world().splitStrided(0, 1, 2).orElseThrow();
            SymmetricLongs source = shmem.mallocLongs(LENGTH), dest = shmem.mallocLongs(LENGTH);
            source.fill(1);
            long[] counts = counts(), received = new long[2];
            List<Request> requests = new ArrayList<>();
            for (int turn = 0; turn < 2; turn++) {
                if (turn == shmem.myPe()) {
                    requests.add(team.nonBlocking().sync());
                    requests.add(team.nonBlocking().alltoallv(dest, received, source, counts));
                    counts[0] = -1;
                }
                if (turn == 0) {
                    shmem.syncAll();
                }
            }
            shmem.free(dest);
            assertThat(requests).allMatch(Request::test);
            assertThat(received).isEqualTo(counts());
            assertGoesOn(shmem, shmem.mallocLongs(LENGTH));
        });
    }

    @Test
    void anArenaThatClosesUnderANonBlockingCallFailsTheJob() {
        assertThatThrownBy(() -> TestJob.run(2, "", shmem -> {
                    Team team = shmem.world().splitStrided(0, 1, 2).orElseThrow();
                    Span<Long> source = Span.of(new long[LENGTH]);
                    if (shmem.myPe() == 0) {
                        try (Arena arena = Arena.ofShared()) {
                            Span<Long> dest = Span.ofLongs(allocate(arena));
                            Request _ = team.nonBlocking().alltoallv(dest, new long[2], source, counts());
                        }
                    }
                    shmem.syncAll();
                    if (shmem.myPe() == 1) {
                        team.alltoallv(Span.of(new long[LENGTH]), new long[2], source, counts());
                    }
                }))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContainingAll("PE 0", "closed");
    }

    @Test
    void aWaitingReceiveDoesNotWriteToAnArrayThatAnotherThreadHasFreed() {
        assertThatThrownBy(() -> TestJob.run(1, "", shmem -> {
                    SymmetricLongs freed = shmem.mallocLongs(1);
                    FutureTask<Void> receive = ThreadsTest.blockedIn(
                            () -> shmem.world().exchange().recv(freed, 0).run());
                    shmem.free(freed);
                    MemorySegment reused = shmem.mallocLongs(1).segment();
                    shmem.world().exchange().send(Span.of(new long[] {7}), 0).run();
                    assertThatThrownBy(() -> receive.get(20, SECONDS)).hasMessageContaining("has been freed");
                    assertThat(reused.get(JAVA_LONG_UNALIGNED, 0)).isZero();
                }))
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("has been freed")
                .hasNoCause();
    }
}
