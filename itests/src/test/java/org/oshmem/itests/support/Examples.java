package org.oshmem.itests.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.oshmem.Shmem;

/** Runs the programs in {@code examples}, and knows their answers. */
public final class Examples {
    public static final Path NAS_FT = Run.CHECKOUT.resolve("examples/NasFt.java");

    /** From the NAS Parallel Benchmarks. */
    private static final double[][] CLASS_S = {
        {554.6087004964, 484.5363331978}, {554.6385409189, 486.5304269511}, {554.6148406171, 488.3910722336},
        {554.5423607415, 490.1273169046}, {554.4255039624, 491.7475857993}, {554.2683411902, 493.2597244941}
    };

    private Examples() {}

    /** Runs an example with threads of this JVM as its PEs. It takes over standard output, so it must run alone. */
    public static Run.Result runHere(int n, String settings, String name, String... arguments) throws Exception {
        Method main = Class.forName(name).getMethod("main", String[].class);
        return runHere(n, settings, _ -> main.invoke(null, (Object) arguments));
    }

    /** The same for any program. */
    public static Run.Result runHere(int n, String settings, Shmem.Program program) {
        ByteArrayOutputStream out = new ByteArrayOutputStream(), err = new ByteArrayOutputStream();
        PrintStream realOut = System.out, realErr = System.err;
        System.setOut(new PrintStream(out, true, UTF_8));
        System.setErr(new PrintStream(err, true, UTF_8));
        try {
            TestJob.run(n, settings, program);
        } finally {
            System.setOut(realOut);
            System.setErr(realErr);
        }
        return new Run.Result(0, out.toString(UTF_8), err.toString(UTF_8));
    }

    public static void assertClassS(Run.Result result) {
        List<String> lines = result.assertQuietSuccess().lines();
        assertThat(lines).hasSize(6).allMatch(line -> line.matches("\\d \\d+\\.\\d{10} \\d+\\.\\d{10}"));
        for (int t = 1; t <= 6; t++) {
            double[] got = Stream.of(lines.get(t - 1).split(" "))
                    .mapToDouble(Double::parseDouble)
                    .toArray();
            double[] published = CLASS_S[t - 1];
            assertThat(got[0]).isEqualTo(t);
            assertThat(Math.hypot(got[1] - published[0], got[2] - published[1])
                            / Math.hypot(published[0], published[1]))
                    .isLessThan(1e-12);
        }
    }

    public static void assertRight(String options, String name, String arguments) throws Exception {
        ProcessBuilder job =
                Run.command("run --threads " + options, Run.CHECKOUT.resolve("examples/" + name + ".java"));
        job.command().addAll(List.of(arguments.split(" ")));
        assertThat(new Run(job).await().assertQuietSuccess().out()).startsWith("right; ");
    }
}
