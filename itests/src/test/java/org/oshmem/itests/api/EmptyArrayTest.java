package org.oshmem.itests.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.oshmem.Allocator;
import org.oshmem.Cmp;
import org.oshmem.MemorySpace;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.SymmetricLongs;
import org.oshmem.itests.support.OnEveryRoute;
import org.oshmem.itests.support.TestJob;

/** An allocation of length 0 is not collective, and its result still serves wherever the count is 0. */
class EmptyArrayTest {
    @OnEveryRoute
    void inHostMemory(String settings) {
        TestJob.run(2, settings, shmem -> check(shmem, shmem));
    }

    @Test
    void inDeviceMemory() {
        TestJob.run(2, TestJob.EMULATED, shmem -> check(shmem, shmem.device()));
    }

    private static void check(Shmem shmem, Allocator space) {
        SymmetricLongs flag = shmem.mallocLongs(1);
        if (shmem.myPe() == 0) {
            for (SymmetricLongs alone : List.of(space.mallocLongs(0), shmem.realloc(space.mallocLongs(0), 0))) {
                shmem.free(alone);
            }
            shmem.atomicSet(flag, 0, 1, 1);
        } else {
            shmem.waitUntil(flag, 0, Cmp.EQ, 1);
        }
        SymmetricLongs dest = space.mallocLongs(0), source = space.mallocLongs(0);
        shmem.put(dest, source, 0, 1 - shmem.myPe());
        shmem.world().alltoall(dest, source, 0);
        shmem.world().broadcast(dest, source, 0, 1);
        if (dest.space() == MemorySpace.HOST) { // the emulated GPU has no reductions
            shmem.world().reduce(Op.SUM, dest, source, 0);
        }
        SymmetricLongs grown = shmem.realloc(dest, 2);
        shmem.p(grown, 1, 7, 1 - shmem.myPe());
        shmem.barrierAll();
        assertThat(grown.toArray()).containsExactly(0, 7);
        assertThat(shmem.realloc(grown, 0).toArray()).isEmpty();
    }
}
