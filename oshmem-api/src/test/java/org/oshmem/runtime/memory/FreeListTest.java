package org.oshmem.runtime.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FreeListTest {
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void agreesWithABitmapOfTheSpace(long seed) {
        int space = 4096;
        Random random = new Random(seed);
        FreeList list = new FreeList();
        list.give(0, space);
        BitSet used = new BitSet();
        List<int[]> blocks = new ArrayList<>();
        for (int step = 0; step < 5000; step++) {
            if (!blocks.isEmpty() && random.nextInt(5) < 2) {
                int[] block = blocks.remove(random.nextInt(blocks.size()));
                list.give(block[0], block[1]);
                used.clear(block[0], block[0] + block[1]);
                continue;
            }
            int size = 1 + random.nextInt(200);
            int alignment = 1 << random.nextInt(6);
            int start = (int) list.take(size, alignment);
            if (start == FreeList.NO_ROOM) {
                assertThat(longestGap(used, space)).isLessThan(size + alignment);
            } else {
                assertThat(start % alignment).isZero();
                assertThat(start + size).isLessThanOrEqualTo(space);
                assertThat(used.get(start, start + size).isEmpty()).isTrue();
                used.set(start, start + size);
                blocks.add(new int[] {start, size});
            }
        }
        blocks.forEach(block -> list.give(block[0], block[1]));
        assertThat(list.take(space, 1)).as("freed blocks join up again").isZero();
    }

    private static int longestGap(BitSet used, int space) {
        int longest = 0;
        for (int at = 0, run = 0; at < space; at++) {
            run = used.get(at) ? 0 : run + 1;
            longest = Math.max(longest, run);
        }
        return longest;
    }
}
