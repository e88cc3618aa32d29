package org.oshmem.runtime.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.Aggregator;
import org.oshmem.JobFailedException;
import org.oshmem.runtime.TestPe;

class RuntimeAggregatorTest {
    private static Aggregator create(TestPe pe, int itemWords) {
        return RuntimeAggregator.create(pe.world, pe.host(), pe.backoff, itemWords);
    }

    @ParameterizedTest(name = "mapped: {0}")
    @ValueSource(booleans = {true, false})
    void everyItemArrivesOnceInOrderAndInItsOwnRound(boolean mapped) {
        int itemWords = 60; // so that the pipes fill up and pushes are refused
        TestPe.run(3, mapped, pe -> {
            try (Aggregator aggregator = create(pe, itemWords)) {
                for (int round = 0; round < 3; round++) {
                    long[] received = new long[3];
                    long[] item = new long[itemWords];
                    int pushed = 0;
                    while (aggregator.advance(pushed == 3 * itemsForEach(round, pe.me))) {
                        for (; pushed < 3 * itemsForEach(round, pe.me); pushed++) {
                            item[0] = round;
                            item[itemWords - 1] = pushed / 3;
                            if (!aggregator.push(item, pushed % 3)) {
                                break;
                            }
                        }
                        while (aggregator.pull()) {
                            assertThat(aggregator.item(0)).isEqualTo(round);
                            assertThat(aggregator.item(itemWords - 1)).isEqualTo(received[aggregator.sender()]++);
                        }
                    }
                    assertThat(received)
                            .containsExactly(itemsForEach(round, 0), itemsForEach(round, 1), itemsForEach(round, 2));
                }
            }
        });
    }

    /** In each round a different PE sends nothing, and so runs ahead of the others. */
    private static int itemsForEach(int round, int sender) {
        return 55 * ((round + sender) % 3);
    }

    @Test
    void mistakesAreNamed() {
        TestPe.run(1, pe -> {
            Aggregator aggregator = create(pe, 1);
            assertThatThrownBy(() -> aggregator.push(new long[2], 0)).hasMessageContaining("the item has 2 words");
            assertThatThrownBy(() -> aggregator.push(7, 1)).hasMessageContaining("the target PE is 1");
            assertThatThrownBy(() -> aggregator.item(0)).hasMessageContaining("no item has just been pulled");
            assertThat(aggregator.push(7, 0)).isTrue();
            assertThat(aggregator.advance(true)).isTrue();
            assertThatThrownBy(() -> aggregator.push(7, 0)).hasMessageContaining("done with the round");
            assertThatThrownBy(aggregator::close)
                    .isInstanceOf(JobFailedException.class)
                    .hasMessageContaining("in the middle of a round");
        });
    }
}
