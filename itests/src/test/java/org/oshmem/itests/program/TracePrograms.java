package org.oshmem.itests.program;

import java.io.IOException;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricLongs;

/** Programs whose traces and statistics the tests know. */
public final class TracePrograms {
    /** Text that a report must escape. */
    public static final String HOSTILE = "<img src=x onerror=alert(1)>\"'&amp;</pre>";

    private TracePrograms() {}

    /** PE 0 puts 8000 bytes to PE 1, PE 1 gets 800 from PE 2, and PE 2 is late for an all-to-all of 16 bytes a peer. */
    public static void knownTraffic(Shmem shmem) throws InterruptedException {
        SymmetricLongs a = shmem.mallocLongs(1000), b = shmem.mallocLongs(1000);
        switch (shmem.myPe()) {
            case 0 -> shmem.put(a, b, 1000, 1);
            case 1 -> shmem.get(Span.of(new long[100]), b, 100, 2);
            default -> Thread.sleep(1000);
        }
        shmem.world().alltoall(a, b, 2);
    }

    public static void failWithMarkup(Shmem shmem) throws InterruptedException {
        Thread.currentThread().setName(HOSTILE);
        knownTraffic(shmem);
        shmem.barrierAll();
        if (shmem.myPe() == 1) {
            shmem.abort(new IOException(HOSTILE));
        }
        shmem.barrierAll();
    }
}
