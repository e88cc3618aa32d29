package org.oshmem.itests.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oshmem.Op;
import org.oshmem.Span;
import org.oshmem.SymmetricLongs;
import org.oshmem.itests.support.TestJob;

/** The call sites that a real job's trace names, and how many it looks up. */
class CallSitesTest {
    private static final int SITE = 0, CALL = 1, SIZE = 3, CALLS = 4, WAITING = 7;

    @TempDir
    Path folder;

    private List<List<String>> rows() throws IOException {
        return TraceTest.pageOf(folder)
                .lines()
                .filter(line -> line.startsWith("<tr><td><bdi>"))
                .map(line -> Stream.of(line.replaceAll("</table>.*", "").split("<td>", -1))
                        .skip(1)
                        .map(cell -> cell.replaceAll("<[^>]*>", ""))
                        .toList())
                .toList();
    }

    private static int thisLine() {
        return new Throwable().getStackTrace()[1].getLineNumber();
    }

    @Test
    void eachKindOfCallIsFoundAtTheProgramsLine() throws IOException {
        AtomicInteger first = new AtomicInteger();
        TestJob.run(2, "monitor_trace_dir=" + folder, shmem -> {
            SymmetricLongs a = shmem.mallocLongs(8), b = shmem.mallocLongs(8);
            Thread.sleep(shmem.myPe() * 100L);
            first.set(thisLine());
            shmem.world().reduce(Op.SUM, Span.of(new long[3]));
            shmem.put(a, b, 8, 1 - shmem.myPe());
            List.<Runnable>of(shmem::barrierAll).forEach(Runnable::run);
            for (int count = 1; count <= 4; count *= 4) {
                shmem.world().alltoall(a, b, count);
            }
        });
        List<List<String>> rows = rows();
        String at = "CallSitesTest.java:";
        int line = first.get();
        assertThat(rows)
                .map(row ->
                        String.join(" ", row.get(SITE).split(" ", 2)[0], row.get(CALL), row.get(SIZE), row.get(CALLS)))
                .contains(
                        at + (line + 1) + " reduce 24 B 2",
                        at + (line + 2) + " put 64 B 2",
                        at + (line + 3) + " barrier 0 B 2",
                        at + (line + 5) + " alltoall 8 B 2",
                        at + (line + 5) + " alltoall 32 B 2");
        assertThat(rows)
                .filteredOn(row -> row.get(CALL).equals("reduce"))
                .singleElement()
                .satisfies(row -> {
                    assertThat(row.get(SITE)).contains(getClass().getName() + ".lambda$");
                    assertThat(row.get(WAITING)).matches("[0-9.]+ m?s");
                });
    }

    @Test
    void aTightLoopIsSampledOnceAMillisecondAtMostAndStillCountedWhole() throws IOException {
        long start = System.nanoTime();
        TestJob.run(1, "monitor_trace_dir=" + folder, shmem -> {
            SymmetricLongs a = shmem.mallocLongs(2), b = shmem.mallocLongs(2);
            for (int i = 0; i < 20_000; i++) {
                shmem.put(a, b, 2, 0);
            }
            Thread.sleep(2);
            shmem.put(a, b, 1, 0);
        });
        long millis = (System.nanoTime() - start) / 1_000_000;
        List<String> puts = Files.readAllLines(folder.resolve("pe-0-of-1.json")).stream()
                .filter(line -> line.contains("\"put\""))
                .toList();
        // The bound is on the mean; the margin is many standard deviations.
        assertThat(puts.stream().filter(line -> line.contains("\"site\"")).count())
                .isBetween(250L, 256 + 2 * millis + 50);
        assertThat(puts.getLast()).contains("\"site\"").doesNotContain("oneIn");
        assertThat(rows().stream()
                        .filter(row -> row.get(SIZE).equals("16 B"))
                        .mapToInt(row -> Integer.parseInt(row.get(CALLS).replaceAll("\\D", "")))
                        .sum())
                .isEqualTo(20_000);
    }
}
