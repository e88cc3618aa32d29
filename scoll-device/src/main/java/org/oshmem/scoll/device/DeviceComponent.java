package org.oshmem.scoll.device;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import org.oshmem.MemorySpace;
import org.oshmem.mca.Level;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.DeviceCode;
import org.oshmem.spi.Group;
import org.oshmem.spi.ScollComponent;

/** Offers the kernels, and the header's collectives. */
public final class DeviceComponent implements ScollComponent {
    private static final Param<Integer> PRIORITY = Param.priority(90);
    private static final Param<Long> MAILBOX_SIZE = Param.size("mailbox_size", 4096)
            .range(0, 1 << 20)
            .level(Level.TUNER_BASIC)
            .sameOnAllPes()
            .help("Largest message for one peer that goes through a mailbox. Larger ones are copied once.");
    private static final Param<Long> KERNEL_MAILBOX_SIZE = Param.size("kernel_mailbox_size", 2048)
            .range(0, 1 << 20)
            .level(Level.TUNER_BASIC)
            .sameOnAllPes()
            .help("The same for collectives inside kernels.");
    private static final Param<Long> KERNEL_ROUNDS_SIZE = Param.size("kernel_rounds_size", 96 << 10)
            .range(0, 1 << 20)
            .level(Level.TUNER_DETAIL)
            .sameOnAllPes()
            .help(
                    "Inside kernels, a larger all-to-all or fcollect may still go through the mailboxes, in rounds, if a member sends no more than this to all others together.");
    private static final Param<String> KERNEL_FORM = Param.choice("kernel_form", "auto", KernelCollectives.FORMS)
            .level(Level.TUNER_DETAIL)
            .sameOnAllPes()
            .help(
                    "For collectives inside kernels: push never uses mailboxes for data, and signal acts as if some member were not mapped.");
    private static final Param<Integer> GPUS = Param.integer("gpus", 1)
            .range(1, StreamKernels.MAX_PES)
            .level(Level.TUNER_DETAIL)
            .sameOnAllPes()
            .help(
                    "For tests: collectives on a stream act as if the PEs of each GPU were dealt in turn to so many GPUs.");

    private static final Set<Collective> WITHOUT_MAILBOX = Set.of(
            Collective.COLLECT, Collective.ALLTOALLV, Collective.GATHER, Collective.SCATTER, Collective.REDUCE_TO);

    /** For {@link ServiceLoader}. */
    public DeviceComponent() {}

    @Override
    public String name() {
        return "device";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(PRIORITY, MAILBOX_SIZE, KERNEL_MAILBOX_SIZE, KERNEL_ROUNDS_SIZE, KERNEL_FORM, GPUS);
    }

    @Override
    public Offer<DeviceCode> deviceCode(Settings settings) {
        return Offer.of(
                settings.get(PRIORITY),
                () -> new KernelCollectives(
                        settings.get(KERNEL_FORM),
                        settings.get(KERNEL_MAILBOX_SIZE),
                        settings.get(KERNEL_ROUNDS_SIZE)));
    }

    @Override
    public Offer<List<Candidate>> query(Group group, Settings settings) {
        if (!group.isMapped(MemorySpace.DEVICE)) {
            return Offer.decline("the members do not map each other's GPU memory");
        }
        if (group.nPes() > StreamKernels.MAX_PES) {
            return Offer.decline("its kernels serve at most " + StreamKernels.MAX_PES + " PEs");
        }
        long small = settings.get(MAILBOX_SIZE);
        long scratch = StreamKernels.scratchBytes(group.nPes(), small);
        int gpus = settings.get(GPUS);
        List<Candidate> candidates = new ArrayList<>();
        for (Collective collective : StreamKernels.KINDS.keySet().stream()
                .sorted(Comparator.comparingInt(Collective::index))
                .toList()) {
            if (!WITHOUT_MAILBOX.contains(collective)) {
                candidates.add(Candidate.of("mailbox", collective, context -> {
                            StreamKernels kernels = new StreamKernels(context, collective, small);
                            return new MailboxCollective(kernels, kernels.leaders(gpus));
                        })
                        .forBytes(0, small));
            }
            candidates.add(Candidate.of("direct", collective, context -> {
                StreamKernels kernels = new StreamKernels(context, collective, small);
                return new DirectCollective(kernels, kernels.leaders(gpus));
            }));
        }
        candidates.replaceAll(candidate -> candidate.streamOrdered().withSharedScratch(scratch));
        return Offer.of(settings.get(PRIORITY), () -> candidates);
    }
}
