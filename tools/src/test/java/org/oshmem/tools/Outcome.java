package org.oshmem.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;

/** The exit status and the output of a command line that ran in this JVM. */
record Outcome(int status, String out, String err) {
    /**
     * Runs a command that starts no job. The command sets system properties and the thread's class loader, and these
     * are put back afterwards. {@code words} are split at spaces; each of {@code more} is one argument.
     */
    static Outcome of(String words, Object... more) {
        String[] arguments = Stream.concat(
                        Stream.of(words.split(" ")), Stream.of(more).map(Object::toString))
                .toArray(String[]::new);
        ByteArrayOutputStream out = new ByteArrayOutputStream(), err = new ByteArrayOutputStream();
        PrintStream realOut = System.out, realErr = System.err;
        Properties properties = (Properties) System.getProperties().clone();
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        System.setOut(new PrintStream(out, true, UTF_8));
        System.setErr(new PrintStream(err, true, UTF_8));
        try {
            int status = Main.execute(arguments);
            return new Outcome(status, out.toString(UTF_8), err.toString(UTF_8));
        } finally {
            System.setOut(realOut);
            System.setErr(realErr);
            System.setProperties(properties);
            Thread.currentThread().setContextClassLoader(loader);
        }
    }

    Outcome assertQuietSuccess() {
        assertThat(err).as("standard error").isEmpty();
        assertThat(status).as("status, after %s", out).isZero();
        return this;
    }

    List<String> lines() {
        return out.lines().toList();
    }
}
