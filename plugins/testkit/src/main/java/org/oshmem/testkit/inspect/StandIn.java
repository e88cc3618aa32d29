package org.oshmem.testkit.inspect;

import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Settings;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Group;
import org.oshmem.spi.ScollComponent;

/**
 * Takes the place of the component under test for one job, and offers the same host algorithms at the same priority.
 * The runtime has no hook around another component's algorithms, so this is how an {@link Inspection} reaches them.
 */
public final class StandIn implements ScollComponent {
    public static final String NAME = "testkit";

    private record Role(Supplier<ScollComponent> maker, Settings settings, Inspection inspection) {}

    // Static, because the runtime makes the instances. The suites run one job at a time.
    private static volatile @Nullable Role current;

    private final @Nullable Role role = current;

    /** One for each PE, as the runtime would make it. */
    private final @Nullable ScollComponent component =
            role == null ? null : role.maker().get();

    /** For {@link ServiceLoader}. */
    public StandIn() {}

    /** Stands in for the maker's component, with those settings, in the job that {@code job} runs. */
    public static <T> T during(
            Supplier<ScollComponent> maker, Settings settings, Inspection inspection, Supplier<T> job) {
        current = new Role(maker, settings, inspection);
        try {
            return job.get();
        } finally {
            current = null;
        }
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Offer<List<Candidate>> query(Group group, Settings settings) {
        if (role == null || component == null) {
            return Offer.decline("no suite is running");
        }
        Inspection inspection = role.inspection();
        Offer<List<Candidate>> offer = component.query(group, role.settings());
        return offer.isDeclined() ? offer : Offer.of(offer.priority(), () -> inspection.wrap(offer.take()));
    }
}
