package org.oshmem.scoll.sm;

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

/** Offers the one-host algorithms. */
public final class SmComponent implements ScollComponent {
    private static final Param<Integer> PRIORITY = Param.priority(90);
    private static final Param<Long> MAILBOX_SIZE = Param.size("mailbox_size", 256)
            .range(0, 1 << 20)
            .level(Level.TUNER_BASIC)
            .sameOnAllPes()
            .help(
                    "Largest message for one peer that goes through a mailbox. Larger ones are copied once, between two exchanges.");

    /** For {@link ServiceLoader}. */
    public SmComponent() {}

    @Override
    public String name() {
        return "sm";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(PRIORITY, MAILBOX_SIZE);
    }

    @Override
    public Offer<List<Candidate>> query(Group group, Settings settings) {
        if (!group.isMapped(MemorySpace.HOST)) {
            return Offer.decline("some member cannot map another's memory");
        }
        long small = settings.get(MAILBOX_SIZE);
        List<Candidate> candidates = new ArrayList<>();
        candidates.add(Candidate.of("flags", Collective.BARRIER, FlagBarrier::new)
                .withScratch(FlagBarrier.scratchBytes(group)));
        candidates.add(Candidate.of("word", Collective.ALLTOALL, WordAlltoall::new)
                .forBytes(Mailboxes.WORD, Mailboxes.WORD)
                .withScratch(Mailboxes.scratchBytes(group, Mailboxes.WORD)));
        for (Collective collective : List.of(Collective.ALLTOALL, Collective.ALLTOALLS)) {
            candidates.add(mailbox("mailbox", collective, group, small));
            candidates.add(Candidate.of("direct", collective, DirectAlltoall::new)
                    .withScratch(FlagBarrier.scratchBytes(group)));
        }
        return Offer.of(settings.get(PRIORITY), () -> candidates);
    }

    private static Candidate mailbox(String name, Collective collective, Group group, long capacity) {
        return Candidate.of(name, collective, context -> new MailboxAlltoall(context, capacity))
                .forBytes(0, capacity)
                .withScratch(Mailboxes.scratchBytes(group, capacity));
    }
}
