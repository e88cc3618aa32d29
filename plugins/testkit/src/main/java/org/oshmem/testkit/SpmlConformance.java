package org.oshmem.testkit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.oshmem.Shmem;
import org.oshmem.SymmetricLongs;
import org.oshmem.spi.SpmlComponent;
import org.oshmem.spi.Transport;
import org.oshmem.testkit.model.ElementOracle;
import org.oshmem.testkit.model.TransferOracle;
import org.oshmem.testkit.witness.TransportWitness;

/**
 * The tests that a transport, or a wrapper of transports, must pass in host memory. Return it from a {@link
 * TestFactory}. Immutable.
 *
 * <p>They cover every form of put, get and atomic, ordering, progress, threads, regions, messages and collectives. A
 * transport that maps memory takes each test twice, the second time with its mappings hidden.
 */
public final class SpmlConformance implements Iterable<DynamicTest> {
    /** One test: the sizes of its jobs, and what they run. */
    private record Check(String name, List<Integer> pes, long bytes, Function<Trial, Shmem.Program> program) {
        Check(String name, int pes, Function<Trial, Shmem.Program> program) {
            this(name, List.of(pes), 0, program);
        }
    }

    private static final String AS_IT_IS = "direct";
    private static final String UNMAPPED = "unmapped";
    private static final List<Check> CHECKS = List.of(
            new Check("transfers", List.of(1, 3), 480, trial -> transfers(trial, 40)),
            new Check("large-transfers", List.of(2), 150_001, trial -> transfers(trial, 8)),
            new Check("elements", List.of(1, 3), 0, _ -> shmem -> ElementOracle.check(shmem, shmem)),
            new Check("atomics", List.of(1, 2), 0, trial -> shmem -> {
                AtomicChecks.matchTheModel(shmem, trial.seed());
                AtomicChecks.keepFloatingBits(shmem);
            }),
            new Check("contention", 4, _ -> AtomicChecks.giveEachTicketOnce()),
            new Check("fence", 2, _ -> OrderingChecks.fenceKeepsTheFlagBehindTheData()),
            new Check("signal", 2, _ -> OrderingChecks.signalComesAfterItsData()),
            new Check("quiet", 2, _ -> OrderingChecks::quietKeepsALaterGetBehindThePut),
            new Check("lock", 4, _ -> OrderingChecks::lockExcludesAndCompletesItsHoldersPuts),
            new Check("progress", 2, _ -> OrderingChecks.aPeThatOnlyComputesIsServed()),
            new Check("threads", 2, _ -> SharingChecks::threadsShareATransport),
            new Check("regions", 3, _ -> SharingChecks::regionsComeAndGo),
            new Check("messages", 3, _ -> SharingChecks::messagesKeepTheirOrder),
            new Check("collectives", 3, trial -> shmem -> SharingChecks.collectivesMatchTheModel(shmem, trial.seed())));

    private final String name;
    private final List<String> others;
    private final Options options;

    private SpmlConformance(String name, List<String> others, Options options) {
        this.name = name;
        this.others = others;
        this.options = options;
    }

    /** For the spml component of that name, as the job's only one. */
    public static SpmlConformance of(String name) {
        return new SpmlConformance(
                requireNonNull(name, "of: name"), List.of(), Options.forCallerOf(SpmlConformance.class));
    }

    /**
     * Lets other spml components in: the one that a wrapper wraps, or one for the PEs that this does not reach. The
     * component's {@link Transport} must then be the outermost, and a class of its own package or one below.
     */
    public SpmlConformance beside(String... components) {
        return new SpmlConformance(name, List.of(components), options);
    }

    /** Sets a parameter, as {@code --mca} would. */
    public SpmlConformance with(String parameter, String value) {
        if (parameter.equals("spml")) {
            throw new IllegalArgumentException("with: the suite sets the spml list itself; use beside()");
        }
        return new SpmlConformance(name, others, options.with(parameter, value));
    }

    /** How long one job may take, in place of 40 seconds. One wait may take half of it. */
    public SpmlConformance deadline(Duration limit) {
        return new SpmlConformance(name, others, options.withDeadline(limit));
    }

    /** The tests, each named {@code component/what}. */
    @Override
    public Iterator<DynamicTest> iterator() {
        return CHECKS.stream().flatMap(this::test).iterator();
    }

    private static Shmem.Program transfers(Trial trial, int steps) {
        return shmem -> TransferOracle.check(shmem, shmem, shmem, Math.toIntExact(trial.bytes()), steps, trial.seed());
    }

    private Stream<DynamicTest> test(Check check) {
        String subject = name + "/" + check.name();
        AtomicBoolean maps = new AtomicBoolean();
        Search search = new Search(subject, trial -> Options.alone(() -> attempt(check, trial, maps)), options);
        return search.test(() -> {
            for (int pes : check.pes()) {
                search.run(new Trial(subject, AS_IT_IS, pes, Trial.ALL, check.bytes(), Search.seed()));
                if (maps.get()) {
                    search.run(new Trial(subject, UNMAPPED, pes, Trial.ALL, check.bytes(), Search.seed()));
                }
            }
        });
    }

    private Optional<Failure> attempt(Check check, Trial trial, AtomicBoolean maps) {
        boolean hidden = trial.route().equals(UNMAPPED);
        Map<String, String> parameters = Map.of(
                "spml",
                        Stream.concat(Stream.of(name, "testkit"), others.stream())
                                .collect(joining(",")),
                "spml_testkit_priority", "100",
                "spml_testkit_unmapped", Boolean.toString(hidden));
        Shmem.Program program = check.program().apply(trial);
        TransportWitness.forget();
        Optional<Throwable> thrown = options.run(trial.pes(), parameters, shmem -> {
            program.run(shmem);
            SymmetricLongs word = shmem.mallocLongs(1);
            IntStream.range(0, shmem.nPes()).forEach(pe -> shmem.g(word, 0, pe)); // shows the witness every route
        });
        maps.set(TransportWitness.sawMapping());
        // One PE may never need the transport that is meant for other hosts.
        if (thrown.isEmpty() && trial.pes() > 1) {
            assertUsed(TransportWitness.used());
        }
        String what = trial.pes()
                + (trial.pes() == 1 ? " PE" : " PEs")
                + (hidden ? ", with mappings hidden" : "")
                + (check.bytes() == 0 ? "" : ", up to " + trial.bytes() + " bytes");
        return thrown.map(cause -> new Failure(trial, trial, what, cause));
    }

    private void assertUsed(Set<Class<?>> used) {
        String home = ServiceLoader.load(SpmlComponent.class).stream()
                .filter(provider -> provider.get().name().equals(name))
                .map(provider -> provider.type().getPackageName())
                .findFirst()
                .orElseThrow();
        assertTrue(
                used.stream()
                        .anyMatch(type -> others.isEmpty() || (type.getPackageName() + ".").startsWith(home + ".")),
                () -> "spml " + name + " never ran; the traffic went through "
                        + used.stream().map(Class::getName).sorted().toList());
    }
}
