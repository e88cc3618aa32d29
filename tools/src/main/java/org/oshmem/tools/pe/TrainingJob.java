package org.oshmem.tools.pe;

import java.util.Arrays;
import org.oshmem.Shmem;
import org.oshmem.SymmetricLongs;

/**
 * The job that {@code tools/train-startup} runs to fill the AOT cache. It makes the calls that most programs start
 * with.
 */
public final class TrainingJob {
    private TrainingJob() {}

    public static void main(String[] args) {
        Shmem.run(shmem -> {
            SymmetricLongs source = shmem.mallocLongs(shmem.nPes());
            SymmetricLongs dest = shmem.mallocLongs(shmem.nPes());
            source.fill(shmem.myPe());
            shmem.world().alltoall(dest, source, 1);
            shmem.p(dest, 0, shmem.atomicFetchInc(source, 0, 0), shmem.myPe());
            shmem.barrierAll();
            System.out.printf("PE %d has %s%n", shmem.myPe(), Arrays.toString(dest.toArray()));
            shmem.free(source);
        });
    }
}
