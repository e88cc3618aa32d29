package org.oshmem.testkit;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.oshmem.Shmem;
import org.oshmem.device.Dim3;
import org.oshmem.testkit.model.KernelChecks;

/**
 * The tests that a transfer must pass. Return it from a {@link TestFactory}. Immutable.
 *
 * <p>Kernels make every operation at every scope, with no peer mapped and with some. The transfer is the job's only one,
 * so no other can stand in for it. The tests need {@code oshmem-scoll-device}, and are skipped where there is no GPU.
 */
public final class TransferConformance implements Iterable<DynamicTest> {
    /** One test: a job, with the value of {@code spml_cuda_kernel_peers}. */
    private record Check(String name, int pes, String peers, Shmem.Program program) {}

    private static final List<Check> CHECKS = List.of(
            new Check("unmapped", 2, "none", TransferConformance::everyOperation),
            new Check("mixed", 3, "pairs", TransferConformance::everyOperation),
            new Check("large", 2, "none", shmem -> new KernelChecks(shmem).checkLargeTransfers()),
            new Check("flood", 2, "none", shmem -> new KernelChecks(shmem).checkAFlood()));

    private final String name;
    private final Options options;

    private TransferConformance(String name, Options options) {
        this.name = name;
        this.options = options;
    }

    /** For the transfer component of that name. */
    public static TransferConformance of(String name) {
        // The first job compiles the kernels.
        return new TransferConformance(
                requireNonNull(name, "of: name"),
                Options.forCallerOf(TransferConformance.class).withDeadline(Duration.ofMinutes(4)));
    }

    /** Sets a parameter, as {@code --mca} would. */
    public TransferConformance with(String parameter, String value) {
        return new TransferConformance(name, options.with(parameter, value));
    }

    /** The tests, each named {@code component/what}. */
    @Override
    public Iterator<DynamicTest> iterator() {
        return CHECKS.stream().flatMap(this::test).iterator();
    }

    private Stream<DynamicTest> test(Check check) {
        String subject = name + "/" + check.name();
        Search search = new Search(
                subject,
                trial -> options.run(
                                check.pes(),
                                Map.of("transfer", name, "spml_cuda_kernel_peers", check.peers()),
                                check.program())
                        .map(cause -> new Failure(
                                trial,
                                trial,
                                check.pes() + " PEs, with spml_cuda_kernel_peers = " + check.peers(),
                                cause)),
                options);
        return search.test(() -> {
            options.assumeDevice();
            search.runAsItIs(new Trial(subject, check.peers(), check.pes(), Trial.ALL, 0, 0));
        });
    }

    private static void everyOperation(Shmem shmem) {
        KernelChecks checks = new KernelChecks(shmem);
        for (int scopes = 0; scopes < 4; scopes++) {
            checks.checkScope(shmem.world(), scopes, new Dim3(scopes == 2 ? 35 : 7, 1, 1), 14);
        }
        shmem.world()
                .splitStrided(shmem.nPes() - 1, -1, 2)
                .ifPresent(team -> checks.checkScope(team, 1, new Dim3(4, 1, 1), 8));
        checks.checkWords(9);
    }
}
