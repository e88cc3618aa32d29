package org.oshmem.testkit;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** Runs a test's trials, and shrinks the first that fails. */
final class Search {
    static final String REPLAY = "oshmem.testkit.replay";
    private static final String SEED = "oshmem.testkit.seed";
    private static final Duration SHRINKING = Duration.ofSeconds(10);

    /** A seed fixes the calls and the delays, but not the threads' timing. */
    private static final int ATTEMPTS = 3;

    private static final int REPLAY_ATTEMPTS = 50;

    private final String subject;
    private final Function<Trial, Optional<Failure>> attempt;
    private final Options options;

    Search(String subject, Function<Trial, Optional<Failure>> attempt, Options options) {
        this.subject = subject;
        this.attempt = attempt;
        this.options = options;
    }

    static long seed() {
        String text = System.getProperty(SEED, "1");
        if (!text.matches("-?[0-9]{1,18}")) {
            throw new IllegalArgumentException(SEED + " is \"" + text + "\"; it must be a whole number");
        }
        return Long.parseLong(text);
    }

    /** The test that runs {@code body}; or, during a replay, the one that runs that trial, if it is this subject's. */
    Stream<DynamicTest> test(Runnable body) {
        String replay = System.getProperty(REPLAY);
        if (replay == null) {
            return Stream.of(DynamicTest.dynamicTest(subject, body::run));
        }
        return Stream.of(Trial.parse(replay))
                .filter(trial -> trial.subject().equals(subject))
                .map(trial -> DynamicTest.dynamicTest(
                        replay, () -> repeat(trial, REPLAY_ATTEMPTS).ifPresent(this::report)));
    }

    /** Throws an {@link AssertionError} if it fails. */
    void run(Trial trial) {
        long start = System.nanoTime();
        attempt.apply(trial).ifPresent(failure -> {
            // A hang is not shrunk, because every smaller case would wait for the deadline too.
            boolean hung = System.nanoTime() - start >= options.longestWait().toNanos();
            report(hung || !failure.canShrink() ? failure : shrink(failure));
        });
    }

    /** For a trial that has no smaller form. */
    void runAsItIs(Trial trial) {
        attempt.apply(trial).ifPresent(this::report);
    }

    private Optional<Failure> repeat(Trial trial, int attempts) {
        Optional<Failure> failure = Optional.empty();
        for (int i = 0; i < attempts && failure.isEmpty(); i++) {
            failure = attempt.apply(trial);
        }
        return failure;
    }

    /**
     * Looks for a smaller case that fails: first only the failing call, then fewer PEs, then fewer bytes by bisection.
     */
    private Failure shrink(Failure first) {
        long end = System.nanoTime() + SHRINKING.toNanos();
        Failure best = first.suspect().equals(first.trial())
                ? first
                : repeat(first.suspect(), ATTEMPTS).orElse(first);
        for (int pes = 1; pes < best.trial().pes() && System.nanoTime() - end < 0; pes++) {
            best = repeat(best.suspect().withPes(pes), ATTEMPTS).orElse(best);
        }
        long passes = -1;
        while (best.suspect().bytes() - passes > 1 && System.nanoTime() - end < 0) {
            // Most faults show at the smallest sizes, so those come first.
            long bytes = Math.min(4 * passes + 4, (passes + best.suspect().bytes()) / 2);
            Optional<Failure> smaller = repeat(
                            best.suspect().narrowedTo(best.suspect().part(), bytes), ATTEMPTS)
                    .filter(failure -> failure.suspect().bytes() <= bytes);
            passes = smaller.isPresent() ? passes : bytes;
            best = smaller.orElse(best);
        }
        return best;
    }

    private void report(Failure failure) {
        throw new AssertionError(
                """
                %s does not conform. The smallest case that failed:
                  %s
                  %s
                Replay it with:
                  mvn verify -Dtest=%s -Dsurefire.failIfNoSpecifiedTests=false -D%s=%s""".formatted(
                                subject,
                                failure.what(),
                                failure.cause().getMessage(),
                                options.testClass(),
                                REPLAY,
                                failure.trial()),
                failure.cause());
    }
}
