package org.oshmem.itests.failure;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.oshmem.itests.program.SoakProgram;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;

/** Nothing that a PE holds grows with time. {@code itests/stress soak} runs for ten minutes, and checks memory too. */
@Concurrent
class SoakTest {
    private static final long SECONDS = Long.getLong("oshmem.soakSeconds", 3);
    private static final List<String> COLUMNS =
            List.of("PE", "resident KiB", "KiB of Java objects", "threads", "descriptors");

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // the wait below has the deadline
    void holdingsStayFlat() throws Exception {
        Map<String, Run> jobs = new LinkedHashMap<>();
        for (String settings :
                SECONDS < 60 ? List.of(TestJob.TWO_HOSTS) : List.of("", TestJob.UCX, TestJob.TWO_HOSTS)) {
            jobs.put(
                    settings,
                    new Run(Run.program(
                            "-n 3 -J-Xms96m -J-Xmx96m -J-XX:+AlwaysPreTouch" + TestJob.options(settings),
                            SoakProgram.class,
                            SECONDS)));
        }
        for (Map.Entry<String, Run> job : jobs.entrySet()) {
            List<String> lines = job.getValue()
                    .await(Duration.ofSeconds(SECONDS + 110))
                    .assertQuietSuccess()
                    .lines();
            for (int pe = 0; pe < 3; pe++) {
                String prefix = pe + " ";
                check(
                        "[" + job.getKey() + "] PE " + pe,
                        lines.stream().filter(line -> line.startsWith(prefix)).toList());
            }
        }
    }

    /**
     * Compares the minimum of the last quarter of the samples with that of the quarter before. Minimums, because
     * threads that are ending and the JIT's memory cause brief peaks.
     */
    private static void check(String who, List<String> samples) {
        int quarter = samples.size() / 4;
        for (int column = SECONDS < 60 ? 3 : 1; column < COLUMNS.size(); column++) {
            long earlier = least(samples.subList(2 * quarter, 3 * quarter), column),
                    last = least(samples.subList(3 * quarter, samples.size()), column);
            if (SECONDS >= 60) {
                IO.println(who + ", " + samples.size() + " jobs, " + COLUMNS.get(column) + ": " + earlier + " then "
                        + last);
            }
            assertThat(last)
                    .as("%s: %s in %s", who, COLUMNS.get(column), samples)
                    .isLessThanOrEqualTo(column < 3 ? earlier + earlier / 20 : earlier + (SECONDS < 60 ? 2 : 0));
        }
    }

    private static long least(List<String> samples, int column) {
        return samples.stream()
                .mapToLong(line -> Long.parseLong(line.split(" ", -1)[column]))
                .min()
                .orElseThrow();
    }
}
