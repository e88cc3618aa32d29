package org.oshmem.scoll.basic;

import java.util.List;
import java.util.ServiceLoader;
import org.oshmem.MemorySpace;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Group;
import org.oshmem.spi.ScollComponent;

/** Offers an algorithm for every collective, size and memory space, so that something always can run. */
public final class BasicComponent implements ScollComponent {
    private static final Param<Integer> PRIORITY = Param.priority(75);

    /** For {@link ServiceLoader}. */
    public BasicComponent() {}

    @Override
    public String name() {
        return "basic";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(PRIORITY);
    }

    @Override
    public Offer<List<Candidate>> query(Group group, Settings settings) {
        long flags = DisseminationBarrier.scratchBytes(group);
        Candidate alltoall =
                Candidate.of("linear", Collective.ALLTOALL, LinearAlltoall::new).withScratch(flags);
        Candidate alltoalls = Candidate.of("linear", Collective.ALLTOALLS, LinearAlltoall::new)
                .withScratch(flags);
        return Offer.of(
                settings.get(PRIORITY),
                () -> List.of(
                        Candidate.of("dissemination", Collective.BARRIER, DisseminationBarrier::new)
                                .withScratch(flags),
                        alltoall,
                        alltoalls,
                        alltoall.in(MemorySpace.DEVICE),
                        alltoalls.in(MemorySpace.DEVICE)));
    }
}
