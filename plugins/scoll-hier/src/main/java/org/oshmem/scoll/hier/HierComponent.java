package org.oshmem.scoll.hier;

import java.util.List;
import java.util.ServiceLoader;
import org.oshmem.MemorySpace;
import org.oshmem.mca.Level;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Group;
import org.oshmem.spi.ScollComponent;
import org.oshmem.spi.Segments;

/** Serves teams on several hosts, and teams on one host of which several members share one of its NUMA nodes. */
public final class HierComponent implements ScollComponent {
    private static final Param<Integer> PRIORITY = Param.priority(85);
    private static final Param<Long> BUFFER_SIZE = Param.size("buffer_size", 256 << 10)
            .range(4 << 10, 64 << 20)
            .level(Level.TUNER_BASIC)
            .sameOnAllPes()
            .help("What a host can send in one step. Each member of a team in two levels holds four times as much.");

    /** For {@link ServiceLoader}. */
    public HierComponent() {}

    @Override
    public String name() {
        return "hier";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(PRIORITY, BUFFER_SIZE);
    }

    @Override
    public Offer<List<Candidate>> query(Group group, Settings settings) {
        boolean isOneHost = group.isMapped(MemorySpace.HOST);
        if (group.nPes() == 1 || (isOneHost && isOneNode(group))) {
            return Offer.decline("the members are on one host and one NUMA node");
        }
        Clusters clusters = new Clusters(group.nPes(), isOneHost ? group::numaOf : group::hostOf);
        if (isOneHost && clusters.maxSize == 1) {
            return Offer.decline("the members are on one host, each on a NUMA node of its own");
        }
        Offers offers = new Offers(clusters, settings.get(BUFFER_SIZE) & -Segments.FLAG_SPACING);
        return Offer.of(settings.get(PRIORITY), isOneHost ? offers::forNodes : offers::forHosts);
    }

    private static boolean isOneNode(Group group) {
        for (int pe = 1; pe < group.nPes(); pe++) {
            if (group.numaOf(pe) != group.numaOf(0)) {
                return false;
            }
        }
        return true;
    }
}
