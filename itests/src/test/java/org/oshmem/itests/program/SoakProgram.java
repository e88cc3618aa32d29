package org.oshmem.itests.program;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.oshmem.Context;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricBytes;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;
import org.oshmem.TeamGrid;
import org.oshmem.itests.model.CollectiveModel;
import org.oshmem.testkit.model.Bytes;

/** Random programs against their models, job after job. Between jobs each PE prints what it holds. */
public final class SoakProgram {
    private static final int ROUNDS_IN_A_JOB = 12;

    private SoakProgram() {}

    /** The argument is the seconds to go on for. */
    public static void main(String[] args) throws IOException {
        long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000_000;
        boolean goesOn = true;
        for (long job = 0; goesOn; job++) {
            int me;
            try (Shmem shmem = Shmem.init()) {
                me = shmem.myPe();
                CollectiveModel model = new CollectiveModel(shmem, shmem.nPes());
                Random shared = new Random(job);
                for (int round = 0; round < ROUNDS_IN_A_JOB; round++) {
                    runOne(shmem, model, shared);
                }
                SymmetricInts vote = shmem.mallocInts(1);
                vote.set(0, job < 3 || System.nanoTime() - end < 0 ? 1 : 0);
                shmem.world().reduce(Op.MAX, vote, vote, 1);
                goesOn = vote.get(0) == 1;
            }
            IO.println(me + " " + holdings());
        }
    }

    private static void runOne(Shmem shmem, CollectiveModel model, Random shared) {
        long seed = shared.nextLong();
        int n = shmem.nPes(), ahead = (shmem.myPe() + 1) % n, behind = (shmem.myPe() + n - 1) % n;
        switch (shared.nextInt(5)) {
            case 0 -> model.check(shmem.world(), seed, CollectiveModel.EVERY_KIND, 40);
            case 1 -> {
                TeamGrid grid = shmem.world().split2d(shared.nextInt(1, n + 1));
                try (Team row = grid.x();
                        Team column = grid.y()) {
                    model.check(row, seed, CollectiveModel.EVERY_KIND, 20);
                    model.check(column, seed, CollectiveModel.EVERY_KIND, 20);
                }
            }
            case 2 ->
                org.oshmem.testkit.model.TransferOracle.check(shmem, shmem, shmem, 8 << shared.nextInt(12), 16, seed);
            case 3 -> {
                int bytes = shared.nextInt(1 << shared.nextInt(23));
                SymmetricBytes received = shmem.mallocBytes(bytes);
                shmem.world()
                        .exchange()
                        .send(Span.of(Bytes.random(seed, shmem.myPe(), bytes)), ahead)
                        .recv(received, behind)
                        .run();
                Bytes.expect(received.toArray(), Bytes.random(seed, behind, bytes), "a message");
                shmem.free(received);
            }
            default -> countUnderALock(shmem, shared.nextInt(n));
        }
    }

    private static void countUnderALock(Shmem shmem, int home) {
        SymmetricLongs words = shmem.mallocLongs(3);
        try (Context context = shmem.createContext()) {
            for (int i = 0; i < 20; i++) {
                context.atomicInc(words, 2, home);
                shmem.setLock(words, 0);
                shmem.p(words, 1, shmem.g(words, 1, home) + 1, home);
                shmem.clearLock(words, 0);
            }
        }
        shmem.barrierAll();
        assertThat(List.of(shmem.g(words, 1, home), shmem.g(words, 2, home))).containsOnly(20L * shmem.nPes());
        shmem.free(words);
    }

    /** Resident KiB, KiB of live Java objects, threads and descriptors. */
    private static String holdings() throws IOException {
        System.gc();
        String resident = Files.readString(Path.of("/proc/self/status")).replaceFirst("(?s).*VmRSS:\\s*(\\d+).*", "$1");
        return resident + " "
                + (ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 10) + " "
                + ManagementFactory.getThreadMXBean().getThreadCount() + " " + new File("/proc/self/fd").list().length;
    }
}
