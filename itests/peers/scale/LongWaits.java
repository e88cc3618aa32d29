import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.oshmem.Cmp;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricLongs;

/**
 * PE 0 sleeps, while all others wait for it in one way after another. For each way it prints the CPU time of all PEs as a
 * share of one core, from the third second on, and how long it then takes until all have gone on and met again.
 */
public class LongWaits {
    public static void main(String[] args) {
        Duration measured = Duration.ofSeconds(Long.parseLong(args[0]));
        List<String> ways =
                args.length > 1 ? List.of(args[1].split(",")) : List.of("barrier", "word", "message", "malloc");
        Shmem.run(shmem -> {
            SymmetricLongs flag = shmem.mallocLongs(1);
            long[] pids = new long[shmem.nPes()];
            shmem.world()
                    .fcollect(
                            Span.of(pids),
                            Span.of(new long[] {ProcessHandle.current().pid()}),
                            1);
            long round = 0;
            for (String way : ways) {
                shmem.barrierAll();
                double share = 0;
                if (shmem.myPe() == 0) {
                    Thread.sleep(2000);
                    long before = cpuNanos(pids);
                    Thread.sleep(measured);
                    share = (double) (cpuNanos(pids) - before) / measured.toNanos();
                }
                long start = System.nanoTime();
                meet(shmem, way, flag, ++round);
                shmem.barrierAll();
                if (shmem.myPe() == 0) {
                    System.out.printf(
                            "%s: %.1f%% of a core; all went on in %d ms%n",
                            way, 100 * share, (System.nanoTime() - start) / 1_000_000);
                }
            }
        });
    }

    private static void meet(Shmem shmem, String way, SymmetricLongs flag, long round) {
        boolean isLate = shmem.myPe() == 0;
        switch (way) {
            case "barrier" -> shmem.barrierAll();
            case "malloc" -> shmem.mallocLongs(1);
            case "word" -> {
                for (int pe = 0; isLate && pe < shmem.nPes(); pe++) {
                    shmem.p(flag, 0, round, pe);
                }
                shmem.waitUntil(flag, 0, Cmp.EQ, round);
            }
            case "message" -> {
                long[] data = {isLate ? round : 0};
                for (int pe = 1; isLate && pe < shmem.nPes(); pe++) {
                    shmem.world().exchange().send(Span.of(data), pe).run();
                }
                if (!isLate) {
                    shmem.world().exchange().recv(Span.of(data), 0).run();
                }
                if (data[0] != round) {
                    throw new AssertionError("PE " + shmem.myPe() + " received " + data[0]);
                }
            }
            default -> throw new IllegalArgumentException(way);
        }
    }

    private static long cpuNanos(long[] pids) {
        return Arrays.stream(pids)
                .distinct()
                .map(pid -> ProcessHandle.of(pid)
                        .orElseThrow()
                        .info()
                        .totalCpuDuration()
                        .orElseThrow()
                        .toNanos())
                .sum();
    }
}
