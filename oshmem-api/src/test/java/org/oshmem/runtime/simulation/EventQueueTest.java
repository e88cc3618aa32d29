package org.oshmem.runtime.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class EventQueueTest {
    private record Event(int time, int number) {}

    @Test
    void itAgreesWithAStableSort() {
        Random random = new Random(1);
        EventQueue queue = new EventQueue();
        List<Event> model = new ArrayList<>();
        for (int step = 0; step < 2000 || !model.isEmpty(); step++) {
            if (model.isEmpty() || (step < 2000 && random.nextInt(3) > 0)) {
                model.add(new Event(random.nextInt(50), step));
                queue.add(model.getLast().time(), model.getLast());
            } else {
                model.sort(Comparator.comparingInt(Event::time));
                assertThat(queue.firstTime()).isEqualTo(model.getFirst().time());
                assertThat(queue.removeFirst()).isSameAs(model.removeFirst());
            }
        }
        assertThat(queue.isEmpty()).isTrue();
    }
}
