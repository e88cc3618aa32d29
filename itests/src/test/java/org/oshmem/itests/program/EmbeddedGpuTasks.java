package org.oshmem.itests.program;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.SymmetricFloats;
import org.oshmem.itests.support.Run;

/** Some tasks of a job, as one executor of Spark would hold them. They meet the others through files. */
public final class EmbeddedGpuTasks {
    private EmbeddedGpuTasks() {}

    /** The arguments are those of {@link #run}. */
    public static void main(String[] args) throws Exception {
        run(Path.of(args[0]), Integer.parseInt(args[1]), Integer.parseInt(args[2]), Integer.parseInt(args[3]));
    }

    /** Runs the ranks from {@code first} up to {@code end}, of {@code size} in all. */
    public static void run(Path folder, int first, int end, int size) throws Exception {
        List<Callable<Void>> tasks = IntStream.range(first, end)
                .<Callable<Void>>mapToObj(rank -> () -> {
                    AtomicInteger rounds = new AtomicInteger();
                    try (Shmem shmem = Shmem.builder()
                            .rank(rank)
                            .size(size)
                            .allGather(mine -> gather(folder, rounds.incrementAndGet() + "-", rank, size, mine))
                            .init()) {
                        reduceAndExchange(shmem);
                    }
                    return null;
                })
                .toList();
        try (ExecutorService pool = Executors.newCachedThreadPool()) {
            for (Future<Void> task : pool.invokeAll(tasks, 50, TimeUnit.SECONDS)) {
                task.get();
            }
        }
    }

    private static List<byte[]> gather(Path folder, String round, int rank, int size, byte[] mine) throws Exception {
        Path draft = Files.write(folder.resolve("draft" + rank), mine);
        Files.move(draft, folder.resolve(round + rank), StandardCopyOption.ATOMIC_MOVE);
        List<byte[]> all = new ArrayList<>();
        for (int pe = 0; pe < size; pe++) {
            Path theirs = folder.resolve(round + pe);
            Run.until(() -> Files.exists(theirs));
            all.add(Files.readAllBytes(theirs));
        }
        return all;
    }

    private static void reduceAndExchange(Shmem shmem) {
        int me = shmem.myPe(), n = shmem.nPes(), previous = (me + n - 1) % n;
        for (int count : new int[] {8, 300_000}) { // the larger arrays are allocations of their own
            SymmetricFloats mine = shmem.device().mallocFloats(count),
                    result = shmem.device().mallocFloats(count);
            mine.fill(me + 1);
            shmem.world().reduce(Op.SUM, result, mine, count);
            assertThat(result.get(count - 1)).isEqualTo(n * (n + 1) / 2f);
            shmem.world()
                    .exchange()
                    .send(mine, (me + 1) % n)
                    .recv(result, previous)
                    .run();
            assertThat(result.get(count - 1)).isEqualTo(previous + 1f);
        }
    }
}
