package org.oshmem.tools;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.tools.bench.BenchPlan;
import org.oshmem.tools.bench.BenchProgram;
import org.oshmem.tools.bench.WarpPlan;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "bench", description = "Times the library's operations, and checks their data.", sortOptions = false)
final class BenchCommand implements Callable<Integer> {
    @Mixin
    private JobOptions job = new JobOptions();

    @Mixin
    private CommonOptions common = new CommonOptions();

    @Option(names = "--device", description = "Uses GPU arrays, with PEs as threads that have a stream each.")
    private boolean device;

    @Option(names = "--processes", description = "With --device, makes the PEs processes.")
    private boolean processes;

    @Option(
            names = "--types",
            paramLabel = "LIST",
            description =
                    "For warp_reduce: all, or some of int8 to int64, uint8 to uint64, fp16, bf16, float and double (the default).")
    private String types = "double";

    @Option(
            names = "--ops",
            paramLabel = "LIST",
            description =
                    "For warp_reduce: all, or some of sum (the default), prod, min, max, avg, and, or, xor and complex_prod.")
    private String ops = "sum";

    @Option(
            names = "--warps",
            paramLabel = "N",
            description = "For warp_reduce: how many warps reduce at once, each on a team of its own; 1 by default.")
    private int warps = 1;

    @Option(
            names = "--compare",
            split = ",",
            paramLabel = "ALG",
            description =
                    "Times these algorithms in turn, such as sm/mailbox,sm/direct, and gives each one's speedup over the first.")
    private List<String> compared = new ArrayList<>();

    @Option(names = "--csv", description = "Prints case,bytes,pes,ns_per_op.")
    private boolean csv;

    @Option(
            names = "--sizes",
            paramLabel = "SIZES",
            description =
                    "MIN:MAX for the usual sizes in that range, or a list such as 8,256,4k. Multiples of 8 bytes, up to 1g.")
    private String sizes = "";

    @Parameters(paramLabel = "CASE", split = ",", description = "The cases to run; all by default.")
    private List<String> cases = new ArrayList<>();

    @Override
    public Integer call() throws IOException, InterruptedException {
        int n = job.nPes(2);
        BenchPlan plan;
        try {
            plan = BenchPlan.of(device, csv, sizes, cases, compared, new WarpPlan(types, ops, warps), n);
        } catch (IllegalArgumentException e) {
            throw job.usageError(String.valueOf(e.getMessage()));
        }
        if (!compared.isEmpty()) {
            Registry registry = common.load(common.classPath());
            compared.forEach(algorithm -> registry.parseRules("use=" + algorithm, "--compare"));
        }
        return job.launch(common, n, device && !processes, BenchProgram.class.getName(), plan.toArguments());
    }
}
