package org.oshmem.itests.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** A command that a test starts. Every wait on it has a deadline, after which it is killed. */
public final class Run {
    public static final Path CHECKOUT = Path.of(System.getProperty("oshmem.checkout"));
    public static final Path COMMAND = Path.of(
            System.getProperty("oshmem.command", CHECKOUT.resolve("bin/oshmem").toString()));

    /** The options of the command that pass the build's {@code tests.jvm.options} on to the JVMs of the PEs. */
    public static final List<String> PE_OPTIONS = Stream.of(
                    System.getProperty("oshmem.jvmOptions", "").split(" "))
            .filter(option -> !option.isEmpty())
            .map(option -> "-J" + option)
            .toList();

    private static final Duration DEADLINE = Duration.ofSeconds(110);

    private static final Duration BUILD_DEADLINE = Duration.ofMinutes(4);

    public record Result(int status, String out, String err) {
        public Result assertQuietSuccess() {
            assertThat(err).as("standard error").isEmpty();
            assertThat(status).as("status, after %s", out).isZero();
            return this;
        }

        public List<String> lines() {
            return out.lines().toList();
        }
    }

    public final Process process;
    private final File out;
    private final File err;

    public Run(ProcessBuilder builder) throws IOException {
        out = File.createTempFile("itest", ".out");
        err = File.createTempFile("itest", ".err");
        out.deleteOnExit();
        err.deleteOnExit();
        process = builder.redirectOutput(out).redirectError(err).start();
    }

    public static Run of(String... command) throws IOException {
        return new Run(new ProcessBuilder(command));
    }

    /** {@code words} are split at spaces; each of {@code more} is one argument. */
    public static ProcessBuilder command(String words, Object... more) {
        List<String> command = new ArrayList<>(List.of(COMMAND.toString()));
        command.addAll(List.of(words.split(" ")));
        if (List.of("run", "bench", "tune").contains(command.get(1))) {
            command.addAll(2, PE_OPTIONS);
        }
        Stream.of(more).map(Object::toString).forEach(command::add);
        ProcessBuilder builder = new ProcessBuilder(command);
        if (command.get(1).equals("run") && !command.contains("--threads")) {
            // A GPU has queues for only 20 processes that take 32, and the tests run side by side.
            builder.environment().putIfAbsent("CUDA_DEVICE_MAX_CONNECTIONS", "12");
        }
        return builder;
    }

    public static Result oshmem(String words, Object... more) throws Exception {
        return new Run(command(words, more)).await();
    }

    /** Runs a command that may take as long as a build. */
    public static Result succeed(ProcessBuilder builder) throws Exception {
        Result result = new Run(builder).await(BUILD_DEADLINE);
        assertThat(result.status()).as("%s gave %s", builder.command(), result).isZero();
        return result;
    }

    public static String testClasses() throws URISyntaxException {
        return locationOf(Run.class);
    }

    public static String locationOf(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI())
                .toString();
    }

    public static ProcessBuilder program(String options, Class<?> main, Object... arguments) throws Exception {
        ProcessBuilder builder = command(
                "run " + options,
                "-cp",
                testClasses() + ":" + locationOf(org.assertj.core.api.Assertions.class),
                main.getName());
        Stream.of(arguments).map(Object::toString).forEach(builder.command()::add);
        return builder;
    }

    public List<String> awaitLines(int count) throws Exception {
        until(() -> Files.readAllLines(out.toPath()).size() >= count || !process.isAlive());
        return Files.readAllLines(out.toPath());
    }

    /** Waits until standard output has that text, or the command has ended. */
    public void awaitOutput(String text) throws Exception {
        until(() -> Files.readString(out.toPath()).contains(text) || !process.isAlive());
    }

    /** Waits until standard error has that text, or the command has ended. */
    public void awaitError(String text) throws Exception {
        until(() -> Files.readString(err.toPath()).contains(text) || !process.isAlive());
    }

    public void awaitErrorThenKill(String text) throws Exception {
        try {
            awaitError(text);
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
            assertThat(Files.readString(err.toPath())).contains(text);
        }
    }

    public static void until(Callable<Boolean> condition) throws Exception {
        for (long start = System.nanoTime(); !condition.call(); Thread.sleep(20)) {
            assertThat(System.nanoTime() - start).as("time waited").isLessThan(DEADLINE.toNanos());
        }
    }

    public Result await() throws Exception {
        return await(DEADLINE);
    }

    public Result await(Duration deadline) throws Exception {
        try {
            assertThat(process.waitFor(deadline))
                    .as("ended within %s; standard error: %s", deadline, Files.readString(err.toPath()))
                    .isTrue();
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
        return new Result(process.exitValue(), Files.readString(out.toPath()), Files.readString(err.toPath()));
    }
}
