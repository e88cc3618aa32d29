package org.oshmem.itests.program;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.testkit.model.Bytes;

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

    /** Two PEs swap 64 MiB. The first {@code grouping} PEs group their send and receive; the others send first. */
    public static void swap(Shmem shmem, int grouping) {
        int peer = 1 - shmem.myPe();
        byte[] mine = Bytes.random(grouping, shmem.myPe(), 64 << 20), theirs = new byte[mine.length];
        if (shmem.myPe() < grouping) {
            shmem.world()
                    .exchange()
                    .recv(Span.of(theirs), peer)
                    .send(Span.of(mine), peer)
                    .run();
        } else {
            shmem.world().exchange().send(Span.of(mine), peer).run();
            shmem.world().exchange().recv(Span.of(theirs), peer).run();
        }
        Bytes.expect(theirs, Bytes.random(grouping, peer, 64 << 20), "the swap");
    }

    public static void bothSendFirst(Shmem shmem) {
        swap(shmem, 0);
    }

    public static void touchEveryPage(Shmem shmem) {
        SymmetricLongs heap = shmem.mallocLongs(32 << 20);
        heap.fill(shmem.myPe() + 1);
        shmem.barrierAll();
        IO.println(shmem.g(heap, heap.length() - 1, (shmem.myPe() + 1) % shmem.nPes()));
    }
}
