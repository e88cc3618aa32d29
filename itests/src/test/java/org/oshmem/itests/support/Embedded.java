package org.oshmem.itests.support;

import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.oshmem.Shmem;
import org.oshmem.ShmemBuilder;

/** Runs the PEs of a {@link ShmemBuilder} job as tasks of this JVM. */
public final class Embedded {
    /** What a task does with its builder, which is ready for {@code init}. */
    public interface Task {
        void run(int rank, ShmemBuilder builder) throws Exception;
    }

    private Embedded() {}

    /** Returns what each task threw, or null. */
    public static List<Throwable> run(int n, Task task) throws InterruptedException {
        byte[][] pending = new byte[n][];
        CyclicBarrier barrier = new CyclicBarrier(n);
        List<Callable<Throwable>> tasks = IntStream.range(0, n)
                .<Callable<Throwable>>mapToObj(rank -> () -> catchThrowable(() ->
                        task.run(rank, Shmem.builder().rank(rank).size(n).allGather(mine -> {
                            pending[rank] = mine;
                            barrier.await(30, TimeUnit.SECONDS);
                            List<byte[]> all = List.of(pending.clone());
                            barrier.await(30, TimeUnit.SECONDS);
                            return all;
                        }))))
                .toList();
        try (ExecutorService pool = Executors.newCachedThreadPool()) {
            return pool.invokeAll(tasks, 60, TimeUnit.SECONDS).stream()
                    .map(Future::resultNow)
                    .toList();
        }
    }
}
