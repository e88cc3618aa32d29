package org.oshmem.itests.failure;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.TestFactory;
import org.oshmem.itests.program.FaultProgram;
import org.oshmem.itests.support.Concurrent;
import org.oshmem.itests.support.Run;
import org.oshmem.itests.support.TestJob;

/** Seeded faults at random moments. {@code itests/stress faults} runs many more, and holds each to its time. */
@Concurrent
@Order(2) // early, so that other tests fill the time in which this one waits
class FaultCampaignTest {
    private static final int PES = 3;
    private static final boolean IS_TIMED = Boolean.getBoolean("oshmem.timed");

    /** Beside other tests it is longer, so that a PE that is merely slow to start does not run into it. */
    private static final int TIMEOUT_SECONDS = IS_TIMED ? 3 : 8;

    private static final List<String> TRANSPORTS = List.of("", TestJob.UCX, TestJob.TWO_HOSTS);
    private static final Pattern FIRST_PE = Pattern.compile("PE (\\d+)");

    private record Case(
            FaultProgram.Fault fault, FaultProgram.Phase phase, String settings, int victim, long delayMicros) {
        /** Any 75 consecutive numbers cover each fault in each phase on each transport. */
        static Case numbered(int number) {
            SplittableRandom random = new SplittableRandom(number);
            FaultProgram.Phase phase = List.of(FaultProgram.Phase.values()).get((number + number / 5) % 5);
            long longest = phase == FaultProgram.Phase.START_UP
                    ? 900_000
                    : phase == FaultProgram.Phase.SHUTDOWN ? 30_000 : 300_000;
            return new Case(
                    List.of(FaultProgram.Fault.values()).get(number % 5),
                    phase,
                    TRANSPORTS.get(number % 3),
                    random.nextInt(PES),
                    random.nextLong(longest));
        }
    }

    @TestFactory
    Stream<DynamicTest> aFaultEndsTheJobNamesItsPeAndLeavesNothing() {
        int first = Integer.getInteger("oshmem.firstFault", 0);
        return IntStream.range(first, first + Integer.getInteger("oshmem.faults", 10))
                .mapToObj(number ->
                        DynamicTest.dynamicTest("fault " + number, () -> check(number, Case.numbered(number))));
    }

    private static void check(int number, Case fault) throws Exception {
        boolean stops = fault.fault() == FaultProgram.Fault.STOP;
        String options = "-n " + PES + TestJob.options(fault.settings())
                + (stops ? " --mca shmem_base_timeout " + TIMEOUT_SECONDS : "");
        Run.Result result = new Run(Run.program(
                        options, FaultProgram.class, fault.fault(), fault.phase(), fault.victim(), fault.delayMicros()))
                .await(Duration.ofSeconds(60));
        long ended = System.currentTimeMillis();
        String what = "fault " + number + ", " + fault + ": " + result;

        assertThat(result.status()).as(what).isNotZero();
        assertThat(result.out() + result.err())
                .as(what)
                .doesNotContain("A fatal error has been detected", "Caught signal")
                .contains("oshmem: ");
        String verdict = result.err().substring(result.err().lastIndexOf("oshmem: "));
        Matcher named = FIRST_PE.matcher(
                stops ? verdict.replaceFirst("(?s).*?\n  (PE \\d+: no answer)|.*Not arrived: ", "$1") : verdict);
        assertThat(named.find() ? named.group(1) : "nobody").as(what).isEqualTo("" + fault.victim());
        for (String line : result.lines()) {
            String[] words = line.split(" ", 3);
            if (words[0].equals("process")) {
                assertThat(ProcessHandle.of(Long.parseLong(words[1]))).as(what).isEmpty();
                assertThat(Path.of(words[2])).as(what).doesNotExist();
            } else if (IS_TIMED) {
                long millis = ended - Long.parseLong(words[1]) - (stops ? 1000 * TIMEOUT_SECONDS : 0);
                IO.println("fault " + number + " " + fault.fault() + " " + fault.phase() + " ended after " + millis
                        + " ms");
                assertThat(millis).as(what).isLessThan(5000);
            }
        }
    }
}
