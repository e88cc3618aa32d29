package com.example;

import java.util.List;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Group;
import org.oshmem.spi.ScollComponent;

/** Offers the algorithm, and declares its parameter, {@code scoll_bruck_max_size}. */
public final class BruckComponent implements ScollComponent {
    private static final Param<Long> MAX_SIZE =
            Param.size("max_size", 1024).range(0, 1 << 20).sameOnAllPes().help("The largest block for one peer.");

    /** Below the built-in components, so that it runs only when it is asked for. */
    private static final int PRIORITY = 10;

    @Override
    public String name() {
        return "bruck";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(MAX_SIZE);
    }

    @Override
    public Offer<List<Candidate>> query(Group group, Settings settings) {
        long max = settings.get(MAX_SIZE);
        Candidate bruck = Candidate.of("bruck", Collective.ALLTOALL, context -> new Bruck(context, max))
                .forBytes(0, max)
                .withScratch(Bruck.scratchBytes(group.nPes(), max));
        return Offer.of(PRIORITY, () -> List.of(bruck));
    }
}
