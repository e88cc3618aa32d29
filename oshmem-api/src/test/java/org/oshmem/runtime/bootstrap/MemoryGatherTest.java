package org.oshmem.runtime.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.oshmem.runtime.util.Members;

class MemoryGatherTest {
    private static final Members WORLD = Members.world(3, 1);
    private static final int[][] PARTS = {{1}, {0, 1}, {1, 2}, {0, 1, 2}};

    /** Two regions with one key would get each other's active messages. */
    @Test
    void keysDifferFromThoseOfTheGathersThatTheyName() {
        List<Long> keys = new ArrayList<>();
        collectKeys(gather(WORLD, 0), 2, keys);
        assertThat(keys).doesNotHaveDuplicates();
    }

    private static void collectKeys(SetupGather parent, int depth, List<Long> keys) {
        for (int i = 0; i < 3 * PARTS.length; i++) {
            long key = parent.nextKey();
            keys.add(key);
            if (depth > 0) {
                collectKeys(gather(WORLD.select(PARTS[i % PARTS.length]), key), depth - 1, keys);
            }
        }
    }

    private static SetupGather gather(Members members, long name) {
        return new MemoryGather(members, name, null, 0, null) {
            @Override
            public boolean anyOf(boolean mine) {
                return mine;
            }

            @Override
            public void barrier() {}
        };
    }
}
