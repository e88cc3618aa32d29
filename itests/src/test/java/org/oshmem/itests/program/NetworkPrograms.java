package org.oshmem.itests.program;

import org.oshmem.Shmem;
import org.oshmem.SignalOp;
import org.oshmem.Span;
import org.oshmem.SymmetricLongs;

/** Scenarios for a job of processes over UCX. */
final class NetworkPrograms {
    private NetworkPrograms() {}

    /** PE 1 stops, and PE 0 goes on with fenced puts and signals. Only a timeout can end the job. */
    static void signalsASilentPeer(Shmem shmem) throws Exception {
        int count = 10_000;
        SymmetricLongs data = shmem.mallocLongs(count), signal = shmem.mallocLongs(1);
        Span<Long> source = Span.of(new long[count]);
        shmem.putSignal(data, source, count, signal, 0, 1, SignalOp.ADD, 1 - shmem.myPe());
        shmem.barrierAll();
        if (shmem.myPe() == 1) {
            new ProcessBuilder("kill", "-STOP", "" + ProcessHandle.current().pid())
                    .start()
                    .waitFor();
        }
        while (shmem.myPe() == 0) {
            shmem.putSignal(data, source, count, signal, 0, 1, SignalOp.ADD, 1);
            shmem.fence();
        }
    }
}
