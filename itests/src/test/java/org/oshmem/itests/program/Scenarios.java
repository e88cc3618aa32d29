package org.oshmem.itests.program;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.oshmem.Cmp;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceKernel;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.DeviceUnavailableException;
import org.oshmem.device.Dim3;
import org.oshmem.itests.model.AlltoallModel;
import org.oshmem.itests.model.CollectiveModel;
import org.oshmem.itests.model.HeapModel;
import org.oshmem.itests.model.StreamRing;
import org.oshmem.itests.model.TransferModel;
import org.oshmem.testkit.model.KernelChecks;

/** Programs that the tests launch. The argument names a method of this class, or is {@code Class.method}. */
public final class Scenarios {
    private Scenarios() {}

    public static void main(String[] args) throws Throwable {
        String[] name = (args[0].contains(".") ? args[0] : "Scenarios." + args[0]).split("\\.", 2);
        try (Shmem shmem = Shmem.init()) {
            Class.forName(Scenarios.class.getPackageName() + "." + name[0])
                    .getDeclaredMethod(name[1], Shmem.class)
                    .invoke(null, shmem);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    public static void alltoallModel(Shmem shmem) {
        AlltoallModel.check(shmem, shmem, AlltoallModel.blocking(shmem.world()), 1, 8192);
        TransferModel.check(shmem, shmem, shmem);
    }

    public static void collectiveModel(Shmem shmem) {
        CollectiveModel model = new CollectiveModel(shmem, shmem.nPes());
        model.check(shmem.world(), 1, CollectiveModel.EVERY_KIND, 100);
        model.check(shmem.world().split2d(2).y(), 2, CollectiveModel.EVERY_KIND, 50);
    }

    public static void countOnOneWord(Shmem shmem) {
        SymmetricLongs word = shmem.mallocLongs(1);
        for (int i = 0; i < 1000; i++) {
            shmem.atomicAdd(word, 0, 2, 0);
            assertThat(shmem.atomicFetchInc(word, 0, 0)).isGreaterThanOrEqualTo(i);
        }
        shmem.barrierAll();
        assertThat(shmem.g(word, 0, 0)).isEqualTo(3000L * shmem.nPes());
    }

    static void transferModel(Shmem shmem) {
        TransferModel.check(shmem, shmem, shmem);
    }

    static void onTwoHosts(Shmem shmem) throws IOException {
        assertThat(shmem.shared().nPes()).isEqualTo(shmem.nPes() / 2);
        collectiveModel(shmem);
        alltoallModel(shmem);
        countOnOneWord(shmem);
        IO.println(shmem.myPe() + " "
                + Files.readString(Path.of("/proc/sys/kernel/hostname")).strip());
    }

    /**
     * Makes the last PE go wrong. The others only wait on a word of their own, so they must hear of the fault without
     * sending anything to that PE.
     */
    private static void afterLastPe(Shmem shmem, Callable<?> goesWrong) throws Exception {
        SymmetricLongs never = shmem.mallocLongs(1);
        if (shmem.myPe() == shmem.nPes() - 1) {
            Thread.sleep(300);
            goesWrong.call();
        }
        shmem.waitUntil(never, 0, Cmp.NE, 0);
    }

    static void lastPeIsKilled(Shmem shmem) throws Exception {
        afterLastPe(
                shmem,
                () -> new ProcessBuilder(
                                "sh", "-c", "kill -9 " + ProcessHandle.current().pid())
                        .start());
    }

    /** Only {@code two-hosts} has such a device. */
    static void lastPeCutsItsLink(Shmem shmem) throws Exception {
        afterLastPe(shmem, () -> new ProcessBuilder("ip", "link", "set", "wire", "down").start());
    }

    static void lastPeAborts(Shmem shmem) throws Exception {
        afterLastPe(shmem, Executors.callable(() -> shmem.abort(new IOException("disk full"))));
    }

    /** Prints the library that handles SIGSEGV, and whether the process listens on a TCP port. */
    static void describeProcess(Shmem shmem) throws IOException {
        long[] action = new long[32], where = new long[4];
        NativeLibrary.getProcess().getFunction("sigaction").invokeInt(new Object[] {11, 0L, action});
        NativeLibrary.getProcess().getFunction("dladdr").invokeInt(new Object[] {action[0], where});
        List<String> open = Stream.of(new File("/proc/self/fd").listFiles())
                .map(Scenarios::linkOf)
                .toList();
        boolean listens = Files.readAllLines(Path.of("/proc/self/net/tcp")).stream()
                .map(line -> line.strip().split(" +", -1))
                .anyMatch(fields -> fields[3].equals("0A") && open.contains("socket:[" + fields[9] + "]"));
        IO.println(Path.of(new Pointer(where[0]).getString(0)).getFileName() + " listens " + listens);
    }

    static void alignment(Shmem shmem) {
        HeapModel.checkAlignment(shmem);
    }

    /** Prints how many more mappings and descriptors there are afterwards. */
    static void manyTeams(Shmem shmem) throws Exception {
        SymmetricInts sum = shmem.mallocInts(1);
        Callable<Long> held = () -> Files.readAllLines(Path.of("/proc/self/maps")).stream()
                        .filter(line -> line.contains("memfd:oshmem"))
                        .count()
                + Stream.of(new File("/proc/self/fd").listFiles())
                        .filter(fd -> linkOf(fd).contains("memfd:oshmem"))
                        .count();
        long before = held.call();
        Deque<Team> alive = new ArrayDeque<>();
        for (int i = 0; i < 1000; i++) {
            alive.add(shmem.world().splitStrided(0, 1, shmem.nPes()).orElseThrow());
            sum.set(0, i);
            alive.getFirst().reduce(Op.SUM, sum, sum, 1);
            assertThat(sum.get(0)).isEqualTo(shmem.nPes() * i);
            if (alive.size() > 200) {
                alive.remove().close();
            }
        }
        alive.forEach(Team::close);
        IO.println(held.call() - before);
    }

    private static String linkOf(File descriptor) {
        try {
            return Files.readSymbolicLink(descriptor.toPath()).toString();
        } catch (IOException closedSince) {
            return "";
        }
    }

    static void initAgain(Shmem first) {
        first.close();
        Shmem.run(shmem -> {
            SymmetricInts one = shmem.mallocInts(1);
            one.set(0, 1);
            shmem.world().reduce(Op.SUM, one, one, 1);
            IO.println(one.get(0));
        });
    }

    public static void globalExit(Shmem shmem) throws InterruptedException {
        if (shmem.myPe() == 0) {
            IO.println("last words");
            shmem.globalExit(Integer.getInteger("status"));
        }
        Thread.sleep(shmem.myPe() == 1 ? 600_000 : 0);
        shmem.barrierAll();
    }

    static void deviceModel(Shmem shmem) {
        AlltoallModel.check(shmem, shmem.device(), AlltoallModel.blocking(shmem.world()), 1, 16384);
        TransferModel.checkElements(shmem, shmem.device());
        shmem.free(shmem.device().mallocBytes(300 << 20));
    }

    static void deviceCollectives(Shmem shmem) {
        GpuPrograms.collectives(shmem, 30);
        GpuPrograms.replays(shmem, 3, 5);
        GpuPrograms.replays(shmem, 9000, 5);
    }

    static void deviceMessages(Shmem shmem) {
        GpuPrograms.messages(shmem, 8);
        StreamRing.passRoundARing(shmem);
    }

    static void kernels(Shmem shmem) {
        KernelChecks checks = new KernelChecks(shmem);
        checks.checkWords();
        checks.checkScope(shmem.world(), 2, new Dim3(64, 1, 1), 10);
    }

    static void kernelsAcrossHosts(Shmem shmem) {
        KernelChecks checks = new KernelChecks(shmem);
        checks.checkScope(shmem.world(), 3, new Dim3(5, 1, 1), 10);
        checks.checkWords(3);
        checks.checkLargeTransfers();
        int me = shmem.myPe(), peer = 1 - me;
        SymmetricLongs mine = shmem.device().mallocLongs(200_000),
                theirs = shmem.device().mallocLongs(200_000);
        mine.fill(me + 1);
        shmem.world().exchange().send(mine, peer).recv(theirs, peer).run();
        IO.println(LongStream.of(theirs.toArray()).sum() + " " + shmem.g(mine, 7, peer));
    }

    static void everyGpuKernel(Shmem shmem) {
        GpuPrograms.collectives(shmem, 30);
        new CollectiveModel(shmem.device(), shmem.nPes()).checkEveryReduction(shmem.world(), 38);
        GpuPrograms.messages(shmem, 8);
        StreamRing.passRoundARing(shmem);
        KernelChecks checks = new KernelChecks(shmem);
        checks.check(shmem.world(), 14);
        checks.checkWords();
    }

    static void leavesAKernelWaiting(Shmem shmem) {
        Device gpu = shmem.device();
        DeviceKernel await = gpu.compile("""
                #include "oshmem.cuh"
                extern "C" __global__ void await(oshmem::Shmem shmem, long long* word) {
                    shmem.wait_until(word, oshmem::Cmp::EQ, 1);
                }
                """).kernel("await");
        SymmetricLongs word = gpu.mallocLongs(1);
        if (shmem.myPe() == 0) {
            try (DeviceStream stream = gpu.createStream()) {
                await.launch(stream, 1, 1, word);
            }
        }
    }

    static void kernelCrashes(Shmem shmem) {
        Device gpu = shmem.device();
        DeviceKernel crash = gpu.compile("extern \"C\" __global__ void crash(int* p) { *p = 1; }")
                .kernel("crash");
        try (DeviceStream stream = gpu.createStream()) {
            if (shmem.myPe() == 1) {
                crash.launch(stream, 1, 1, 8L);
            }
            shmem.world().on(stream).barrier();
        }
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
                + ":" + System.getProperty("colour") + ":" + System.getProperty("shade"));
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

    /** Prints "pe pid", then stays busy until the job fails. */
    static void runForEver(Shmem shmem) {
        SymmetricLongs data = shmem.mallocLongs(1000);
        IO.println(shmem.myPe() + " " + ProcessHandle.current().pid());
        while (true) {
            shmem.world().reduce(Op.SUM, data, data, 1000);
        }
    }

    static void runForEverOnTheGpu(Shmem shmem) {
        SymmetricInts dest = shmem.device().mallocInts(shmem.nPes()),
                source = shmem.device().mallocInts(shmem.nPes());
        IO.println(shmem.myPe() + " " + ProcessHandle.current().pid());
        try {
            while (true) {
                shmem.world().alltoall(dest, source, 1);
            }
        } finally {
            IO.println("released");
        }
    }

    /** Prints the bytes that a warm loop of each hot call takes from the Java heap. */
    static void countAllocation(Shmem shmem) {
        SymmetricLongs a = shmem.mallocLongs(4096), b = shmem.mallocLongs(4096), flag = shmem.mallocLongs(1);
        Span<Long> local = Span.of(new long[64]), large = Span.of(new long[2048]);
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        int peer = 1 - shmem.myPe();
        long[] sent = {2, 20}, received = new long[2];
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
                shmem.world().reduce(Op.SUM, a, b, i % 2 == 0 ? 1 : 2048);
                shmem.world().broadcast(a, b, 4, i % 2);
                shmem.world().collect(a, b, peer);
                shmem.world().alltoallv(a, received, local, sent);
                shmem.world().exchange().send(b, peer).recv(a, peer).run();
                shmem.world().reduce(Op.MAX, shmem.world().broadcast(0.5, i % 2));
                shmem.world().reduce(Op.SUM, i % 2 == 0 ? local : large);
                shmem.world().inscan(Op.SUM, large, large, 256);
                shmem.world().alltoall(large, large, 64);
                shmem.world().gather(large, local, received, i % 2);
            }
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        IO.println(least);
    }
}
