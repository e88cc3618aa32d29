package org.oshmem.scoll.device;

import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import org.oshmem.MemorySpace;
import org.oshmem.mca.Level;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Group;
import org.oshmem.spi.ScollComponent;

/** Offers the kernels. */
public final class DeviceComponent implements ScollComponent {
    private static final Param<Integer> PRIORITY = Param.priority(90);
    private static final Param<Long> MAILBOX_SIZE = Param.size("mailbox_size", 4096)
            .range(0, 1 << 20)
            .level(Level.TUNER_BASIC)
            .sameOnAllPes()
            .help("Largest message for one peer that goes through a mailbox. Larger ones are copied once.");

    /** For {@link ServiceLoader}. */
    public DeviceComponent() {}

    @Override
    public String name() {
        return "device";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(PRIORITY, MAILBOX_SIZE);
    }

    @Override
    public Offer<List<Candidate>> query(Group group, Settings settings) {
        if (!group.isMapped(MemorySpace.DEVICE)) {
            return Offer.decline("the members do not map each other's GPU memory");
        }
        if (group.nPes() > AlltoallKernel.MAX_PES) {
            return Offer.decline("its kernels serve at most " + AlltoallKernel.MAX_PES + " PEs");
        }
        long small = settings.get(MAILBOX_SIZE);
        List<Candidate> candidates = new ArrayList<>();
        for (Collective collective : List.of(Collective.ALLTOALL, Collective.ALLTOALLS)) {
            candidates.add(Candidate.of("mailbox", collective, context -> new MailboxAlltoall(context, small))
                    .streamOrdered()
                    .forBytes(0, small)
                    .withScratch(MailboxAlltoall.scratchBytes(group, small)));
            candidates.add(Candidate.of("direct", collective, DirectAlltoall::new)
                    .streamOrdered()
                    .withScratch(DirectAlltoall.SCRATCH_WORDS * Long.BYTES));
        }
        return Offer.of(settings.get(PRIORITY), () -> candidates);
    }
}
