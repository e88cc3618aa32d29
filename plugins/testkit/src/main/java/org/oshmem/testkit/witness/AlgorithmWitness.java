package org.oshmem.testkit.witness;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.Team;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Event;
import org.oshmem.spi.Group;
import org.oshmem.spi.Job;
import org.oshmem.spi.Monitor;
import org.oshmem.spi.MonitorComponent;

/** Notes which algorithms run. */
public final class AlgorithmWitness implements MonitorComponent {
    private record Ran(String algorithm, Collective collective, MemorySpace space) {}

    private static final Param<Integer> PRIORITY = Param.priority(-1);

    // Static, because the runtime makes the instances. The suites run one job at a time.
    private static final Set<Ran> RAN = ConcurrentHashMap.newKeySet();
    private static final ThreadLocal<@Nullable Group> LAST_TEAM = new ThreadLocal<>();

    /** For {@link ServiceLoader}. */
    public AlgorithmWitness() {}

    /** Whether it has run in this job. */
    public static boolean saw(String algorithm, Collective collective, MemorySpace space) {
        return RAN.contains(new Ran(algorithm, collective, space));
    }

    /** The team as components see it. Collective. */
    public static Group groupOf(Team team) {
        team.sync();
        return requireNonNull(LAST_TEAM.get(), "the monitor testkit is turned off");
    }

    @Override
    public String name() {
        return "testkit";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(PRIORITY);
    }

    @Override
    public Offer<Monitor> query(Job job, Settings settings) {
        return Offer.of(settings.get(PRIORITY), () -> {
            RAN.clear();
            return AlgorithmWitness::note;
        });
    }

    private static void note(Event event) {
        Collective collective = event.collective();
        if (collective != null) {
            RAN.add(new Ran(event.algorithm(), collective, event.space()));
            LAST_TEAM.set(event.team());
        }
    }
}
