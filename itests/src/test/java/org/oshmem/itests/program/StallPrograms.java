package org.oshmem.itests.program;

import com.sun.jna.NativeLibrary;
import org.oshmem.Cmp;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.SymmetricLongs;

/** What {@code StallTest} launches. */
public final class StallPrograms {
    private StallPrograms() {}

    public static void oneIsSlow(Shmem shmem) throws InterruptedException {
        SymmetricLongs data = shmem.mallocLongs(4), word = shmem.mallocLongs(1);
        if (shmem.myPe() == 2) {
            Thread.sleep(Long.getLong("sleep", 600_000));
            shmem.atomicSet(word, 0, 1, 3);
        } else if (shmem.myPe() == 3) {
            shmem.waitUntil(word, 0, Cmp.EQ, 1);
        }
        shmem.world().reduce(Op.SUM, data, data, 4);
    }

    public static void firstIsStopped(Shmem shmem) {
        shmem.barrierAll();
        if (shmem.myPe() == 0) {
            signalSelf(19);
        }
        shmem.barrierAll();
    }

    static void signalSelf(int signal) {
        NativeLibrary.getProcess().getFunction("raise").invokeInt(new Object[] {signal});
    }
}
