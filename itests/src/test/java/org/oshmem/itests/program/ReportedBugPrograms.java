package org.oshmem.itests.program;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import org.oshmem.Shmem;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;

/** What {@code ReportedBugsTest} launches. */
public final class ReportedBugPrograms {
    private ReportedBugPrograms() {}

    public static void ring(Shmem shmem) {
        SymmetricInts box = shmem.mallocInts(1);
        shmem.p(box, 0, shmem.myPe(), (shmem.myPe() + 1) % shmem.nPes());
        shmem.barrierAll();
        IO.println(shmem.myPe() + "<" + box.get(0));
    }

    /** Every second job leaves an array and a context open, as does the last. */
    public static void manyJobs(Shmem first) {
        first.close();
        for (int job = Integer.getInteger("jobs"); job > 0; job--) {
            try (Shmem shmem = Shmem.init()) {
                if (job % 2 == 1) {
                    shmem.createContext().p(shmem.mallocLongs(1), 0, 1, (shmem.myPe() + 1) % shmem.nPes());
                }
                IO.println(ProcessHandle.current().pid());
            }
        }
    }

    public static void allocateUnderACap(Shmem shmem) {
        shmem.mallocBytes(1 << 20);
        IO.println(catchThrowable(() -> shmem.mallocBytes(1L << 40)));
        assertThat(shmem.mallocBytes(1 << 10).length()).isEqualTo(1024);
    }

    public static void touchEveryPage(Shmem shmem) {
        SymmetricLongs heap = shmem.mallocLongs(32 << 20);
        heap.fill(shmem.myPe() + 1);
        shmem.barrierAll();
        IO.println(shmem.g(heap, heap.length() - 1, (shmem.myPe() + 1) % shmem.nPes()));
    }
}
