package org.oshmem.itests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.oshmem.Aggregator;
import org.oshmem.MessageGroup;
import org.oshmem.Span;
import org.oshmem.SymmetricBytes;
import org.oshmem.itests.support.OnEveryRoute;
import org.oshmem.itests.support.TestJob;
import org.oshmem.testkit.model.Bytes;

class MessagesTest {
    /**
     * Every PE generates the same random messages, and adds those that concern it to its group in a different order.
     */
    @OnEveryRoute
    void randomGroupsMatchInOrder(String settings) {
        for (int n : new int[] {1, 2, 5, 9}) {
            TestJob.run(n, settings, shmem -> {
                SymmetricBytes pool = shmem.mallocBytes(8 << 20);
                Random shared = new Random(n), own = new Random(shmem.myPe());
                for (int round = 0; round < 12; round++) {
                    MessageGroup group = shmem.world().exchange();
                    Deque<Runnable> sends = new ArrayDeque<>(), receives = new ArrayDeque<>();
                    List<Runnable> checks = new ArrayList<>();
                    for (int message = 0, used = 0; message < 30; message++) {
                        int from = shared.nextInt(n),
                                to = shared.nextInt(n),
                                bytes = shared.nextInt(1 << shared.nextInt(18));
                        byte[] data = Bytes.random(round, message, bytes);
                        Span<Byte> source = own.nextBoolean() ? Span.of(data) : pool.slice(used, bytes);
                        Span<Byte> dest =
                                own.nextBoolean() ? Span.of(new byte[bytes]) : pool.slice(used + bytes, bytes);
                        used += 2 * bytes;
                        if (from == shmem.myPe()) {
                            Bytes.write(source, data);
                            sends.add(() -> group.send(source, to));
                        }
                        if (to == shmem.myPe()) {
                            receives.add(() -> group.recv(dest, from));
                            checks.add(() -> Bytes.expect(Bytes.read(dest), data, bytes + " bytes from PE " + from));
                        }
                    }
                    while (!sends.isEmpty() || !receives.isEmpty()) {
                        (sends.isEmpty() || (!receives.isEmpty() && own.nextBoolean()) ? receives : sends)
                                .remove()
                                .run();
                    }
                    TestJob.dawdle(own);
                    group.run();
                    checks.forEach(Runnable::run);
                }
            });
        }
    }

    @Test
    void aReceiveFromAPeThatHasLeftFails() {
        assertThatThrownBy(() -> TestJob.run(2, "", shmem -> {
                    if (shmem.myPe() == 0) {
                        shmem.world().exchange().recv(Span.of(new int[1]), 1).run();
                    }
                }))
                .hasMessageContaining("PE 1 left the job")
                .hasMessageContaining("exchange()");
    }

    @OnEveryRoute
    void anAggregatorDeliversEveryItemOnceAndInOrder(String settings) {
        for (int n : new int[] {1, 2, 7}) {
            TestJob.run(n, settings, shmem -> {
                try (Aggregator aggregator = shmem.world().aggregator(3)) {
                    for (int round = 0; round < 3; round++) {
                        IntFunction<int[]> targetsOf = pe ->
                                new Random(pe).ints(pe == 1 ? 0 : 30_000, 0, n).toArray();
                        int[] targets = targetsOf.apply(shmem.myPe());
                        List<List<Long>> got = Stream.<List<Long>>generate(ArrayList::new)
                                .limit(n)
                                .toList();
                        for (int i = 0; aggregator.advance(i == targets.length); ) {
                            while (i < targets.length
                                    && aggregator.push(new long[] {i, round, shmem.myPe()}, targets[i])) {
                                i++;
                            }
                            while (aggregator.pull()) {
                                got.get(aggregator.sender())
                                        .add(
                                                aggregator.item(1) == round && aggregator.item(2) == aggregator.sender()
                                                        ? aggregator.item(0)
                                                        : -1);
                            }
                        }
                        for (int pe = 0; pe < n; pe++) {
                            int[] theirs = targetsOf.apply(pe);
                            assertThat(got.get(pe))
                                    .isEqualTo(LongStream.range(0, theirs.length)
                                            .filter(i -> theirs[(int) i] == shmem.myPe())
                                            .boxed()
                                            .toList());
                        }
                    }
                    assertThatThrownBy(() -> aggregator.push(1, 0)).hasMessageContaining("the item has 1 words");
                }
            });
        }
    }

    @Test
    void twoAggregatorsCarryQuestionsAndAnswers() {
        TestJob.run(3, "", shmem -> {
            Aggregator questions = shmem.world().aggregator(1),
                    answers = shmem.world().aggregator(1);
            int total = 50_000, asked = 0;
            long sum = 0;
            boolean asking = true, holding = false;
            long answer = 0;
            int asker = 0;
            do {
                asking = asking && questions.advance(asked == total);
                while (asked < total && questions.push(asked, asked % 3)) {
                    asked++;
                }
                while (holding || (asking && questions.pull())) {
                    answer = holding ? answer : 2 * questions.item(0);
                    asker = holding ? asker : questions.sender();
                    holding = !answers.push(answer, asker);
                    if (holding) {
                        break;
                    }
                }
                while (answers.pull()) {
                    sum += answers.item(0);
                }
            } while (answers.advance(!asking && !holding));
            assertThat(sum).isEqualTo((long) total * (total - 1));
        });
    }
}
