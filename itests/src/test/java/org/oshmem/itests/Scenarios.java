package org.oshmem.itests;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.oshmem.Cmp;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.device.DeviceUnavailableException;

/** Programs that the tests launch. The argument names a method. */
final class Scenarios {
    private Scenarios() {}

    public static void main(String[] args) throws Throwable {
        try (Shmem shmem = Shmem.init()) {
            Scenarios.class.getDeclaredMethod(args[0], Shmem.class).invoke(null, shmem);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    static void alltoallModel(Shmem shmem) {
        AlltoallModel.check(shmem, shmem, AlltoallModel.blocking(shmem.world()), 1, 8192);
        TransferModel.check(shmem, shmem, shmem);
    }

    static void deviceModel(Shmem shmem) {
        AlltoallModel.check(shmem, shmem.device(), AlltoallModel.blocking(shmem.world()), 1, 16384);
        TransferModel.checkElements(shmem, shmem.device());
        shmem.free(shmem.device().mallocBytes(300 << 20));
    }

    static void growAndFree(Shmem shmem) throws IOException {
        for (long size = 150 << 20; size < 400 << 20; size += 100 << 20) {
            shmem.free(shmem.mallocBytes(size));
        }
        IO.println(Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains("memfd:oshmem"))
                .map(line -> line.split("[- ]", 3))
                .mapToLong(range -> Long.parseLong(range[1], 16) - Long.parseLong(range[0], 16))
                .sum());
    }

    static void askForGpu(Shmem shmem) {
        try {
            shmem.device();
        } catch (DeviceUnavailableException e) {
            IO.println(e.getMessage());
        }
        shmem.barrierAll();
    }

    static void chatter(Shmem shmem) {
        for (int line = 0; line < 200; line++) {
            for (int piece = 0; piece < 50; piece++) {
                System.out.print(Integer.toString(shmem.myPe()).repeat(4));
            }
            System.out.println();
        }
        System.err.print("no newline from " + shmem.myPe());
    }

    static void echoInput(Shmem shmem) throws IOException {
        IO.println(shmem.myPe() + ":" + new String(System.in.readAllBytes(), UTF_8) + ":" + System.getenv("GREETING")
                + ":" + System.getProperty("colour"));
    }

    static void throwAmidBarriers(Shmem shmem) {
        if (shmem.myPe() == 1) {
            throw new ArithmeticException("boom");
        }
        shmem.barrierAll();
    }

    static void throwAmidWaits(Shmem shmem) {
        SymmetricLongs word = shmem.mallocLongs(1);
        if (shmem.myPe() == 1) {
            throw new ArithmeticException("boom");
        }
        shmem.waitUntil(word, 0, Cmp.EQ, 1);
    }

    static void throwAmidSleepers(Shmem shmem) {
        Shmem.run(inner -> {
            if (inner.myPe() == 1) {
                throw new ArithmeticException("boom");
            }
            Thread.sleep(600_000);
        });
    }

    static void exitWithSeven(Shmem shmem) {
        if (shmem.myPe() == 1) {
            System.exit(7);
        }
        shmem.barrierAll();
    }

    static void exitWithZero(Shmem shmem) {
        if (shmem.myPe() == 1) {
            System.exit(0);
        }
        shmem.barrierAll();
    }

    static void slowPeer(Shmem shmem) throws InterruptedException {
        Thread.sleep(shmem.myPe() * 2500L);
        shmem.barrierAll();
    }

    /** Prints "pe pid", then stays busy until the job fails. */
    static void runForEver(Shmem shmem) {
        IO.println(shmem.myPe() + " " + ProcessHandle.current().pid());
        while (true) {
            shmem.barrierAll();
        }
    }

    static void runForEverOnTheGpu(Shmem shmem) {
        SymmetricInts dest = shmem.device().mallocInts(2),
                source = shmem.device().mallocInts(2);
        IO.println(shmem.myPe() + " " + ProcessHandle.current().pid());
        while (true) {
            shmem.world().alltoall(dest, source, 1);
        }
    }

    /** Prints the bytes that a warm loop of each hot call takes from the Java heap. */
    static void countAllocation(Shmem shmem) {
        SymmetricLongs a = shmem.mallocLongs(4096), b = shmem.mallocLongs(4096), flag = shmem.mallocLongs(1);
        Span<Long> local = Span.of(new long[64]);
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        int peer = 1 - shmem.myPe();
        long least = Long.MAX_VALUE;
        for (long round = 0, turn = 0; round < 30; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 2000; i++) {
                shmem.p(a, 1, shmem.g(b, 2, peer), peer);
                shmem.put(a, local, 64, peer);
                shmem.iget(local, b, 2, 3, 16, peer);
                shmem.fence();
                shmem.atomicInc(flag, 0, peer);
                shmem.waitUntil(flag, 0, Cmp.GE, ++turn);
                shmem.barrierAll();
                shmem.world().alltoall(a, b, 1);
                shmem.world().alltoall(a, b, 2048);
                shmem.world().alltoalls(a, b, 2, 3, 8);
            }
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        IO.println(least);
    }
}
