package org.oshmem.scoll.sm;

import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.oshmem.MemorySpace;
import org.oshmem.mca.Level;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Group;
import org.oshmem.spi.ScollComponent;

/** Offers the one-host algorithms. */
public final class SmComponent implements ScollComponent {
    private static final int FULL_SIZE_TEAM = 16;

    /** In a larger team, cache lines for each pair of members cost more memory than their speed is worth. */
    private static final int MAX_TEAM_WITH_PAIR_BOXES = 256;

    private static final long LARGE_MAILBOX_BYTES = 32 << 10;

    /** Smaller blocks have come with their counts. */
    private static final long MIN_DIRECT_ALLTOALLV_BYTES = 33;

    private static final Param<Integer> PRIORITY = Param.priority(90);
    private static final Param<Long> MAILBOX_SIZE = Param.size("mailbox_size", 1024)
            .range(0, 1 << 20)
            .level(Level.TUNER_BASIC)
            .sameOnAllPes()
            .help(
                    "Largest message for one peer that goes through a mailbox. Larger ones are copied once, between two exchanges. It shrinks as teams grow past 2 members, or past 16 if PEs share cores.");

    private static final Param<Long> PAIR_MAILBOX_SIZE = Param.size("pair_mailbox_size", 256)
            .range(0, 1 << 20)
            .sameOnAllPes()
            .help(
                    "A further limit on mailbox_size for teams of two, where a second exchange costs least. It spares collect and the scans.");

    private static final Param<Long> BANK_SIZE = Param.size("bank_size", 1 << 20)
            .range(0, 1 << 30)
            .sameOnAllPes()
            .help(
                    "Size of each of the two buffers through which a member passes Java arrays and other spans that are not symmetric. A team makes them when it first needs them.");

    /** For {@link ServiceLoader}. */
    public SmComponent() {}

    @Override
    public String name() {
        return "sm";
    }

    @Override
    public List<Param<?>> parameters() {
        return List.of(PRIORITY, MAILBOX_SIZE, PAIR_MAILBOX_SIZE, BANK_SIZE);
    }

    @Override
    public Offer<List<Candidate>> query(Group group, Settings settings) {
        if (!group.isMapped(MemorySpace.HOST)) {
            return Offer.decline("some member cannot map another's memory");
        }
        List<Candidate> all = new ArrayList<>();
        Banks banks = new Banks(group.nPes(), settings.get(BANK_SIZE));
        all.add(direct("flags", Collective.BARRIER, group, FlagBarrier::new));
        Mailboxes.Shape words = new Mailboxes.Shape(group.nPes(), Mailboxes.WORD, false);
        all.add(Candidate.of(
                        "word", Collective.ALLTOALL, OnFirstCall.ifLarge(context -> new WordAlltoall(context, words)))
                .forBytes(Mailboxes.WORD, Mailboxes.WORD)
                .withScratch(WordAlltoall.scratchBytes(words))
                .forAnySpans());
        all.add(mailbox("word", Collective.FCOLLECT, group, Mailboxes.WORD, MailboxCopy::new)
                .forBytes(Mailboxes.WORD, Mailboxes.WORD));
        all.add(mailbox(
                "word",
                Collective.REDUCE,
                group,
                Mailboxes.WORD,
                (context, shape) -> new MailboxFold(context, shape, Collective.REDUCE)));
        addMailboxes(
                all,
                group,
                mailboxSize(Collective.BROADCAST, group, settings),
                capacity -> Candidate.of(
                                "mailbox",
                                Collective.BROADCAST,
                                OnFirstCall.ifLarge(context -> new MailboxBroadcast(context, capacity)))
                        .forBytes(0, capacity)
                        .withScratch(MailboxBroadcast.scratchBytes(capacity))
                        .forAnySpans());
        all.add(directOrBanked(Collective.BROADCAST, group, banks, DirectBroadcast::new));
        for (Collective collective : List.of(Collective.ALLTOALL, Collective.ALLTOALLS)) {
            addMailboxes(
                    all,
                    group,
                    mailboxSize(collective, group, settings),
                    capacity -> mailbox(
                            "mailbox",
                            collective,
                            group,
                            capacity,
                            collective == Collective.ALLTOALL ? MailboxCopy::new : MailboxAlltoalls::new));
            all.add(directOrBanked(collective, group, banks, DirectAlltoall::new));
        }
        Candidate uneven = direct("direct", Collective.ALLTOALLV, group, DirectAlltoallv::new)
                .forAnySpans();
        all.add(uneven.forBytes(MIN_DIRECT_ALLTOALLV_BYTES, Long.MAX_VALUE));
        all.add(uneven.forBytes(0, MIN_DIRECT_ALLTOALLV_BYTES - 1).onRequest());
        for (Collective collective : List.of(Collective.FCOLLECT, Collective.COLLECT)) {
            addMailboxes(
                    all,
                    group,
                    mailboxSize(collective, group, settings),
                    capacity -> mailbox("mailbox", collective, group, capacity, MailboxCopy::new));
            all.add(directOrBanked(collective, group, banks, DirectCollect::new));
        }
        for (Collective collective :
                List.of(Collective.REDUCE, Collective.REDUCE_SCATTER, Collective.INSCAN, Collective.EXSCAN)) {
            boolean isScan = collective == Collective.INSCAN || collective == Collective.EXSCAN;
            addMailboxes(
                    all,
                    group,
                    mailboxSize(collective, group, settings),
                    capacity -> mailbox(
                            "mailbox",
                            collective,
                            group,
                            capacity,
                            (context, shape) -> new MailboxFold(context, shape, collective)));
            all.add(directOrBanked(
                    collective,
                    group,
                    banks,
                    context -> isScan
                            ? new DirectScan(context, collective == Collective.INSCAN)
                            : new DirectReduce(context, collective == Collective.REDUCE_SCATTER)));
        }
        for (Collective collective : List.of(Collective.GATHER, Collective.SCATTER, Collective.REDUCE_TO)) {
            long most = MailboxRooted.maxBytes(collective, group.nPes());
            all.add(Candidate.of("mailbox", collective, context -> new MailboxRooted(context, banks, collective))
                    .forBytes(0, group.nPes() <= 2 ? Math.min(most, settings.get(PAIR_MAILBOX_SIZE)) : most)
                    .forAnySpans());
            all.add(Candidate.of("banked", collective, context -> banked(context, banks, collective))
                    .forAnySpans());
        }
        return Offer.of(settings.get(PRIORITY), () -> all);
    }

    /** Adds the default mailbox candidate, and one for larger messages that is used only if a rule names it. */
    private static void addMailboxes(List<Candidate> all, Group group, long usual, LongFunction<Candidate> ofCapacity) {
        all.add(ofCapacity.apply(usual));
        long large = LARGE_MAILBOX_BYTES * Math.min(FULL_SIZE_TEAM, group.nPes()) / group.nPes();
        if (large > usual) {
            all.add(ofCapacity.apply(large).forBytes(usual + 1, large).onRequest());
        }
    }

    /**
     * The largest message that goes through a mailbox by default. Each extra member adds cache lines to move, which
     * soon costs more than the direct algorithm's second barrier. If PEs share cores that barrier costs more, so the
     * limit stays high.
     */
    private static long mailboxSize(Collective collective, Group group, Settings settings) {
        long size = settings.get(MAILBOX_SIZE);
        int n = group.nPes();
        if (n <= 2) {
            boolean ignoresPairLimit = collective == Collective.COLLECT
                    || collective == Collective.INSCAN
                    || collective == Collective.EXSCAN;
            return ignoresPairLimit ? size : Math.min(size, settings.get(PAIR_MAILBOX_SIZE));
        } else if (group.isCrowded() || collective == Collective.BROADCAST) {
            return Math.min(size, size * FULL_SIZE_TEAM / n);
        }
        return isSameForAll(collective) ? size * 2 / n : size * 4 / n / n;
    }

    private static boolean isSameForAll(Collective collective) {
        return collective != Collective.ALLTOALL
                && collective != Collective.ALLTOALLS
                && collective != Collective.REDUCE_SCATTER;
    }

    private static Candidate mailbox(
            String name,
            Collective collective,
            Group group,
            long capacity,
            BiFunction<AlgorithmContext, Mailboxes.Shape, Algorithm> factory) {
        Mailboxes.Shape shape = new Mailboxes.Shape(group.nPes(), capacity, isSameForAll(collective));
        Candidate candidate = Candidate.of(
                        name, collective, OnFirstCall.ifLarge(context -> factory.apply(context, shape)))
                .forBytes(0, capacity)
                .withScratch(shape.scratchBytes());
        if (!shape.isSameForAll() && group.nPes() > MAX_TEAM_WITH_PAIR_BOXES) {
            candidate = candidate.onRequest();
        }
        return collective == Collective.ALLTOALLS ? candidate : candidate.forAnySpans();
    }

    /** Peers cannot read other spans directly. The common collectives pass those through banks, and the runtime stages the rest. */
    private static Candidate directOrBanked(
            Collective collective, Group group, Banks banks, Function<AlgorithmContext, DirectAlgorithm> direct) {
        if (collective == Collective.ALLTOALLS
                || collective == Collective.REDUCE_SCATTER
                || collective == Collective.INSCAN
                || collective == Collective.EXSCAN) {
            return direct("direct", collective, group, direct::apply);
        }
        return direct(
                        "direct",
                        collective,
                        group,
                        context -> new BySymmetry(context, direct.apply(context), banked(context, banks, collective)))
                .forAnySpans();
    }

    private static Algorithm banked(AlgorithmContext context, Banks banks, Collective collective) {
        return collective == Collective.REDUCE || collective == Collective.REDUCE_TO
                ? new BankedReduce(context, banks, collective == Collective.REDUCE_TO)
                : new BankedCopy(context, banks, collective);
    }

    private static Candidate direct(
            String name, Collective collective, Group group, Function<AlgorithmContext, Algorithm> factory) {
        return Candidate.of(name, collective, OnFirstCall.ifLarge(factory))
                .withScratch(FlagBarrier.scratchBytes(group));
    }
}
