package org.oshmem.runtime.collective;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.oshmem.JobFailedException;
import org.oshmem.Request;
import org.oshmem.ShmemException;
import org.oshmem.runtime.TestPe;
import org.oshmem.runtime.bootstrap.ThreadJob;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.waiting.Backoff;
import org.oshmem.runtime.waiting.WaitRegistry;

@Timeout(20)
class CollectiveQueueTest {
    private final Health health = new Health(new ThreadJob(1, false).member(0));
    private final WaitRegistry waits = new WaitRegistry();
    private final Backoff backoff = new Backoff(health, waits, true);
    private final CollectiveQueue queue = new CollectiveQueue(health, backoff, waits, new ProgressEngine(backoff));

    @Test
    void callsRunInOrderAndABlockingCallComesAfterAll() {
        CountDownLatch start = new CountDownLatch(1);
        List<Integer> ran = new ArrayList<>();
        Request first = queue.submit(
                "collect", true, () -> assertThat(TestPe.await(start)).isTrue());
        List<Integer> numbers = IntStream.range(0, 100).boxed().toList();
        List<Request> later = numbers.stream()
                .map(number -> queue.submit("collect", true, () -> {
                    queue.awaitEarlierCalls(); // as every call does; here it must not wait for itself
                    ran.add(number);
                }))
                .toList();
        assertThat(first.test()).isFalse();
        assertThat(later).noneMatch(Request::test);
        assertThat(waits.busyQueues()).isEqualTo(1);

        start.countDown();
        queue.awaitEarlierCalls();
        assertThat(ran).isEqualTo(numbers);
        assertThat(later).allMatch(Request::test);
        while (waits.busyQueues() != 0) {
            assertThat(Thread.interrupted()).as("timed out").isFalse();
        }
    }

    @Test
    void aDestThatIsTooShortThrowsFromTheRequestAlone() {
        RuntimeException tooShort = new IndexOutOfBoundsException();
        Request request = queue.submit("collect", true, () -> {
            throw tooShort;
        });
        queue.awaitEarlierCalls();
        assertThatThrownBy(request::test).isSameAs(tooShort);
        assertThatThrownBy(request::await).isSameAs(tooShort);
        assertThat(health.failure()).isNull();
        assertThat(queue.takeUnseenError()).isNull();
    }

    @Test
    void errorsThatNoRequestHasThrownAreKeptForClose() {
        List<RuntimeException> errors =
                List.of(new IndexOutOfBoundsException(), new IllegalArgumentException("b"), new ShmemException("c"));
        List<Request> requests = errors.stream()
                .map(error -> queue.submit("collect", true, () -> {
                    throw error;
                }))
                .toList();
        assertThatThrownBy(requests.getFirst()::await).isSameAs(errors.getFirst());
        queue.awaitEarlierCalls();
        assertThat(queue.takeUnseenError())
                .hasMessageEndingWith("was never awaited, like 1 more: b")
                .cause()
                .isSameAs(errors.get(1));
        assertThat(queue.takeUnseenError()).isNull();
        assertThat(health.failure()).isNull();
    }

    @Test
    void anyOtherExceptionFailsTheJob() {
        Request request = queue.submit("collect", true, () -> {
            throw new StackOverflowError("deep");
        });
        while (health.failure() == null) {
            assertThat(Thread.interrupted()).as("timed out").isFalse();
        }
        assertThat(health.hasReportedFailure()).isFalse();
        assertThatThrownBy(request::await)
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("deep");
        assertThat(health.hasReportedFailure()).isTrue();
    }
}
