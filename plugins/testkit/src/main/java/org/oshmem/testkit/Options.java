package org.oshmem.testkit;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Assumptions;
import org.oshmem.Shmem;
import org.oshmem.device.DeviceUnavailableException;
import org.oshmem.mca.McaException;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;

/** What the suites have in common, and how they run a job. */
record Options(String testClass, Map<String, String> parameters, Duration deadline) {
    private static final String PROPERTY = "oshmem.mca.";
    private static final String VARIABLE = "OMPI_MCA_";
    private static final ReentrantLock ONE_JOB = new ReentrantLock();

    /** Time for the runtime to interrupt the PEs, and for them to end. */
    private static final Duration GRACE = Duration.ofSeconds(5);

    /** For the test that is calling {@code suite}. */
    static Options forCallerOf(Class<?> suite) {
        String caller = StackWalker.getInstance()
                .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                        .filter(name -> !name.equals(Options.class.getName()) && !name.equals(suite.getName()))
                        .findFirst())
                .orElseThrow();
        // The user's parameter files could hide a fault, or make one.
        return new Options(
                caller.replaceFirst(".*\\.", "").replaceFirst("\\$.*", ""),
                Map.of("mca_base_param_files", "none"),
                Duration.ofSeconds(40));
    }

    Options with(String name, String value) {
        Map<String, String> more = new HashMap<>(parameters);
        more.put(requireNonNull(name, "with: name"), requireNonNull(value, "with: value"));
        return new Options(testClass, Map.copyOf(more), deadline);
    }

    Options withDeadline(Duration limit) {
        if (limit.toSeconds() < 2 || limit.toDays() > 365) {
            throw new IllegalArgumentException("the deadline is " + limit + "; it must be from 2 seconds to a year");
        }
        return new Options(testClass, parameters, limit);
    }

    /**
     * The job's own timeout. It is shorter than the deadline so that it comes first, with the runtime's report of who
     * waits for whom.
     */
    Duration longestWait() {
        return Duration.ofSeconds(deadline.toSeconds() / 2);
    }

    /** How long a member may compute in one call before it is taken to be waiting. */
    Duration patience() {
        return deadline.dividedBy(10);
    }

    /** What a job will get for a parameter, or null. The environment is stronger than a property, as in the runtime. */
    @Nullable
    String valueOf(String name) {
        String variable = System.getenv(VARIABLE + name);
        return variable != null ? variable : parameters.getOrDefault(name, System.getProperty(PROPERTY + name));
    }

    /** A component's view of the parameters. */
    Settings settings(String prefix) {
        return new Settings() {
            @Override
            public <T> T get(Param<T> param) {
                String text = Stream.concat(Stream.of(prefix + param.name()), param.synonyms().stream())
                        .flatMap(name -> Stream.ofNullable(valueOf(name)))
                        .findFirst()
                        .orElse(null);
                try {
                    return text == null ? param.defaultValue() : param.parse(text);
                } catch (IllegalArgumentException e) {
                    throw new McaException(prefix + param.name() + ": \"" + text + "\" " + e.getMessage());
                }
            }
        };
    }

    /**
     * Runs a job, and returns why it failed.
     *
     * @param defaults parameters that the user's override
     * @throws McaException if a parameter is wrong, which is no fault of the plugin's
     */
    Optional<Throwable> run(int pes, Map<String, String> defaults, Shmem.Program program) {
        Map<String, String> all = new HashMap<>(defaults);
        all.put("shmem_base_timeout", Long.toString(longestWait().toSeconds()));
        all.putAll(parameters);
        Map<String, @Nullable String> before = new HashMap<>();
        ONE_JOB.lock();
        try {
            all.forEach((name, value) -> before.put(PROPERTY + name, System.setProperty(PROPERTY + name, value)));
            return await(new FutureTask<>(() -> Shmem.run(pes, program), true));
        } finally {
            before.forEach(Options::restore);
            ONE_JOB.unlock();
        }
    }

    /** Skips the test where there is no GPU. */
    void assumeDevice() {
        AtomicReference<@Nullable String> whyNot = new AtomicReference<>();
        run(1, Map.of(), shmem -> {
                    try {
                        shmem.device();
                    } catch (DeviceUnavailableException e) {
                        whyNot.set(e.getMessage());
                    }
                })
                .ifPresent(Assertions::fail);
        Assumptions.assumeTrue(whyNot.get() == null, whyNot::get);
    }

    /** Keeps other suites from starting jobs while {@code action} runs one and reads what a witness recorded of it. */
    static <T> T alone(Supplier<T> action) {
        ONE_JOB.lock();
        try {
            return action.get();
        } finally {
            ONE_JOB.unlock();
        }
    }

    private static void restore(String property, @Nullable String value) {
        if (value == null) {
            System.clearProperty(property);
        } else {
            System.setProperty(property, value);
        }
    }

    private Optional<Throwable> await(FutureTask<Boolean> job) {
        Thread starter = Thread.ofPlatform().daemon().name("oshmem-testkit").start(job);
        try {
            try {
                job.get(deadline.toNanos(), TimeUnit.NANOSECONDS);
                return Optional.empty();
            } catch (TimeoutException e) {
                starter.interrupt();
                starter.join(GRACE);
                return Optional.of(new TimeoutException("the job had not ended after " + deadline.toSeconds() + " s"));
            }
        } catch (ExecutionException e) {
            if (e.getCause() instanceof McaException setting) {
                throw setting;
            }
            return Optional.of(requireNonNull(e.getCause()));
        } catch (InterruptedException e) {
            starter.interrupt();
            Thread.currentThread().interrupt();
            throw new IllegalStateException("the test was interrupted", e);
        }
    }
}
