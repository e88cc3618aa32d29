package org.oshmem.runtime.collective;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.oshmem.Op;
import org.oshmem.runtime.TestPe;
import org.oshmem.runtime.memory.LongArray;
import org.oshmem.runtime.util.Members;

class CollectiveCallTest {
    private static CollectiveCall after(Consumer<CollectiveCall> calls) {
        CollectiveCall call = new CollectiveCall(0, Members.world(2, 0));
        calls.accept(call);
        return call;
    }

    @Test
    void everyArgumentChangesTheStamp() {
        TestPe.run(1, pe -> {
            LongArray a = pe.longs(8);
            LongArray b = pe.longs(8);
            Stream<Consumer<CollectiveCall>> variants = Stream.of(
                    call -> call.begin("alltoall", a, b, 1, 1, 2, 0),
                    call -> call.begin("fcollect", a, b, 1, 1, 2, 0),
                    call -> call.begin("alltoall", b, a, 1, 1, 2, 0),
                    call -> call.begin("alltoall", a.slice(1, 4), b, 1, 1, 2, 0),
                    call -> call.begin("alltoall", a, b, 2, 1, 2, 0),
                    call -> call.begin("alltoall", a, b, 1, 2, 2, 0),
                    call -> call.begin("alltoall", a, b, 1, 1, 3, 0),
                    call -> call.begin("alltoall", a, b, 1, 1, 2, 1),
                    call -> call.begin("alltoall"));
            assertThat(variants.map(variant -> after(variant).stamp())).doesNotHaveDuplicates();
        });
    }

    @Test
    void theStampCoversTheHistoryAndTheSignatureOnlyTheLatestCall() {
        Function<List<String>, CollectiveCall> afterAll = names -> after(call -> names.forEach(call::begin));
        List<CollectiveCall> calls = Stream.of(
                        List.of("sync"), List.of("sync", "sync"), List.of("a", "b", "sync"), List.of("b", "a", "sync"))
                .map(afterAll)
                .toList();
        assertThat(calls).extracting(CollectiveCall::stamp).doesNotHaveDuplicates();
        assertThat(calls)
                .extracting(CollectiveCall::signature)
                .containsOnly(calls.getFirst().signature());
        assertThat(calls).extracting(CollectiveCall::number).containsExactly(1L, 2L, 3L, 3L);
        assertThat(afterAll.apply(List.of("b", "a", "sync")).stamp())
                .isEqualTo(calls.getLast().stamp());
    }

    @Test
    void aCallShowsItsOwnArgumentsAndNoneOfTheCallBefore() {
        TestPe.run(1, pe -> {
            LongArray a = pe.longs(8);
            LongArray b = pe.longs(8).slice(2, 6);
            CollectiveCall call = after(_ -> {});
            call.begin("reduce", a, b, 1, 1, 4, 0);
            call.reducesWith(Op.MAX);
            assertThat(call).hasToString("reduce(MAX, dest long[8]#1, source long[6]#2+2, count 4)");
            call.begin("broadcast", a, a, 1, 1, 3, 0);
            call.broadcastsFrom(1, true);
            assertThat(call).hasToString("broadcast(dest long[8]#1, source long[8]#1, count 3, root 1)");
            call.begin("collect", a, b, 1, 1, 1, 0);
            call.collectsAt(new long[] {0, 8, 48});
            assertThat(call.blockStart(2)).isEqualTo(48);
            call.begin("alltoalls", a, b, 2, 3, 1, 0);
            assertThat(call).hasToString("alltoalls(dest long[8]#1, source long[6]#2+2, strides 2 and 3, count 1)");
            assertThat(new long[] {call.destStride(), call.sourceStride(), call.bytes(), call.blockStart(2)})
                    .as("in bytes")
                    .containsExactly(16, 24, 8, 16);
            call.begin("malloc(long, 8)");
            assertThat(call).hasToString("malloc(long, 8)");
            assertThat(call.bytes()).isZero();
            call.beginStep("alltoallv", a, b, 1, 0);
            assertThat(call).hasToString("alltoallv()");
        });
    }
}
