package org.oshmem.itests.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.oshmem.Allocator;
import org.oshmem.ElementType;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricInts;

/** Checks of what the symmetric heap hands out. */
public final class HeapModel {
    private HeapModel() {}

    /** Arrays come zeroed, never overlap, and lie at the same place on every PE, while the heap grows and shrinks. */
    public static void checkRandomAllocations(Shmem shmem, Allocator space) {
        Random shared = new Random(7);
        int next = (shmem.myPe() + 1) % shmem.nPes();
        Map<Integer, SymmetricInts> live = new TreeMap<>();
        for (int step = 1; step <= 150; step++) {
            if (shared.nextInt(5) < 2 && !live.isEmpty()) {
                int mark = List.copyOf(live.keySet()).get(shared.nextInt(live.size()));
                SymmetricInts array = live.remove(mark);
                assertThat(Arrays.stream(array.toArray()).allMatch(value -> value == mark))
                        .as("array %d is whole", mark)
                        .isTrue();
                shmem.free(array);
            } else {
                SymmetricInts array = space.mallocInts(shared.nextInt(1 << shared.nextInt(21)));
                int[] data = new int[(int) array.length()];
                shmem.get(Span.of(data), array, data.length, next);
                assertThat(Arrays.stream(data).allMatch(value -> value == 0))
                        .as("array %d is zeroed", step)
                        .isTrue();
                Arrays.fill(data, step);
                shmem.put(array, Span.of(data), data.length, next);
                shmem.barrierAll();
                live.put(step, array);
            }
        }
    }

    public static void checkAlignment(Shmem shmem) {
        shmem.mallocBytes(1);
        for (long alignment : new long[] {8, 512, 4096, 1 << 16, 1 << 22}) {
            SymmetricInts array = (SymmetricInts) shmem.align(ElementType.INT, alignment, 3);
            shmem.p(array, 2, 5, (shmem.myPe() + 1) % shmem.nPes());
            shmem.barrierAll();
            assertThat(array.segment().address() % alignment).isZero();
            assertThat(array.toArray()).containsExactly(0, 0, 5);
        }
    }
}
