package org.oshmem.scoll.hier;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;

/** Which algorithms a team of those clusters gets, for which sizes. Of those that serve a size, the first is the default. */
final class Offers {
    /** A strided all-to-all that exceeds the buffer goes in pieces, but is not offered if they would be smaller. */
    private static final long MIN_PIECE_BYTES = 4096;

    // Rails send less, but in two messages to each host. They pay from these sizes on: on two or three hosts with few
    // members each, on others, and for each host.
    private static final long MIN_RAIL_BYTES_OF_FEW = 256 << 10;
    private static final long MIN_RAIL_BYTES = 16 << 10;
    private static final long MIN_RAIL_PART_BYTES = 512;

    // Bruck's algorithms send fewer messages, but one after another, and an all-to-all's blocks several times. They pay
    // within these limits.
    private static final int MIN_BRUCK_MEMBERS = 24;
    private static final long MAX_BRUCK_ALLTOALL_BYTES = 128;
    private static final long MAX_BRUCK_COLLECT_BYTES = 2048;

    /** Among so many hosts the time of the rounds no longer counts, so larger blocks pay too. */
    private static final int MANY_HOSTS = 256;

    private static final long MAX_BRUCK_ALLTOALL_BYTES_OF_MANY = 1024;
    private static final long MAX_BRUCK_BANK = 32 << 20;

    /** A smaller all-to-all is packed even if that takes several steps. */
    private static final long MAX_PACKED_BYTES = 64;

    /** Up to this size several non-blocking reductions can be under way, in the memory that an inbox starts with. */
    private static final long MAX_OVERLAPPING_BYTES = 128;

    private static final int OVERLAP = 4;

    // Smaller blocks of an alltoallv come with its counts. Larger ones may leave most of a padded message empty.
    private static final long MIN_PADDED_BYTES = 33;
    private static final long MAX_PADDED_BYTES = 256;

    private final Clusters clusters;
    private final long buffer;
    private final int n;
    private final long railsFrom;
    private final long railBytes;
    private final List<Candidate> all = new ArrayList<>();

    Offers(Clusters clusters, long buffer) {
        this.clusters = clusters;
        this.buffer = buffer;
        this.n = clusters.of.length;
        long pays = clusters.count < 4 && clusters.maxSize < 8 ? MIN_RAIL_BYTES_OF_FEW : MIN_RAIL_BYTES;
        this.railsFrom = Math.max(Math.min(buffer, pays), clusters.count * MIN_RAIL_PART_BYTES);
        this.railBytes = 4 * Math.max(buffer, railsFrom);
    }

    List<Candidate> forNodes() {
        addInTwoLevels();
        all.add(reduce("doubling", Collective.REDUCE_TO, 0));
        return all;
    }

    List<Candidate> forHosts() {
        long piece = TwoLevelExchange.pieceBytes(clusters, buffer);
        if (clusters.maxSize == 1) {
            addBruck();
            addFlat();
        } else {
            addInTwoLevels();
            addPacked(piece);
            addBruck();
        }
        if (piece > 0) {
            all.add(packed(Collective.ALLTOALLS, exchange -> exchange::alltoall)
                    .forBytes(0, piece >= MIN_PIECE_BYTES ? Long.MAX_VALUE : piece));
        }
        return all;
    }

    private void addInTwoLevels() {
        all.add(twoLevels("dissemination", Collective.BARRIER, (_, levels) -> levels::barrier));
        all.add(twoLevels("dissemination", Collective.BROADCAST, (_, levels) -> levels::broadcast)
                .forBytes(0, buffer)
                .forAnySpans());
        add(
                reduce("rails", Collective.REDUCE, clusters.areEqual() ? railBytes : 0),
                railsFrom,
                Long.MAX_VALUE,
                Long.MAX_VALUE);
        all.add(reduce("doubling", Collective.REDUCE, 0).forAnySpans());
    }

    private void addPacked(long piece) {
        if (TwoLevelExchange.collectedBytes(clusters, buffer) > 0) {
            all.add(packed(Collective.FCOLLECT, exchange -> exchange::fcollect).forAnySpans());
        }
        if (piece > 0) {
            add(
                    packed(Collective.ALLTOALL, exchange -> exchange::alltoall).forAnySpans(),
                    0,
                    Math.max(piece, MAX_PACKED_BYTES),
                    Long.MAX_VALUE);
            add(
                    packed(Collective.ALLTOALLV, exchange -> exchange::alltoallv)
                            .forAnySpans(),
                    MIN_PADDED_BYTES,
                    MAX_PADDED_BYTES,
                    piece);
        }
    }

    private void addFlat() {
        int rounds = Inbox.rounds(n);
        all.add(flat("dissemination", Collective.BARRIER, rounds, context -> new Dissemination(context, false)));
        all.add(flat("dissemination", Collective.BROADCAST, rounds, context -> new Dissemination(context, true))
                .forBytes(0, buffer)
                .forAnySpans());
        add(
                flat("rails", Collective.REDUCE, 2 * n, context -> new RailReduce(context, railBytes)),
                railsFrom,
                Long.MAX_VALUE,
                Long.MAX_VALUE);
        Candidate doubling = flat(
                "doubling", Collective.REDUCE, DoublingReduce.slots(n), context -> new DoublingReduce(context, buffer));
        all.add(doubling.forBytes(0, MAX_OVERLAPPING_BYTES).overlapping(OVERLAP));
        all.add(doubling.forBytes(MAX_OVERLAPPING_BYTES + 1, Long.MAX_VALUE));
        all.add(exchange("packed", Collective.FCOLLECT, n, exchange -> call -> exchange.direct(call, 0))
                .forBytes(0, buffer / n));
        all.add(exchange("packed", Collective.ALLTOALL, n, exchange -> call -> exchange.direct(call, call.bytes()))
                .forBytes(0, buffer / n));
    }

    /** Among all the members. In two levels that is for teams whose blocks do not fit in a leader's buffer. */
    private void addBruck() {
        boolean pays = n >= MIN_BRUCK_MEMBERS;
        long most =
                clusters.maxSize == 1 && n >= MANY_HOSTS ? MAX_BRUCK_ALLTOALL_BYTES_OF_MANY : MAX_BRUCK_ALLTOALL_BYTES;
        add(
                exchange("log_steps", Collective.FCOLLECT, Inbox.rounds(n), exchange -> exchange::bruckCollect)
                        .forAnySpans(),
                0,
                pays ? MAX_BRUCK_COLLECT_BYTES : -1,
                MAX_BRUCK_BANK / n);
        add(
                exchange("log_steps", Collective.ALLTOALL, Inbox.rounds(n), exchange -> exchange::bruckAlltoall)
                        .forAnySpans(),
                0,
                pays ? most : -1,
                MAX_BRUCK_BANK / Exchange.bruckBlocks(n));
    }

    /** Offers it by default from {@code min} to {@code max}, and for a rule at all other sizes up to {@code limit}. */
    private void add(Candidate candidate, long min, long max, long limit) {
        if (min <= Math.min(max, limit)) {
            all.add(candidate.forBytes(min, Math.min(max, limit)));
        }
        all.add(candidate.forBytes(0, limit).onRequest());
    }

    private Candidate twoLevels(String name, Collective kind, BiFunction<AlgorithmContext, Levels, Algorithm> factory) {
        return Candidate.of(name, kind, context -> factory.apply(context, new Levels(context, clusters, buffer)))
                .withSharedScratch(Levels.scratchBytes(buffer));
    }

    private Candidate reduce(String name, Collective kind, long shareBytes) {
        return twoLevels(
                name,
                kind,
                (context, levels) -> new TwoLevelReduce(context, levels, kind == Collective.REDUCE_TO, shareBytes));
    }

    private Candidate packed(Collective kind, Function<TwoLevelExchange, Algorithm> method) {
        return twoLevels("packed", kind, (_, levels) -> method.apply(new TwoLevelExchange(levels, clusters)));
    }

    private static Candidate flat(
            String name, Collective kind, int slots, Function<AlgorithmContext, Algorithm> factory) {
        return Candidate.of(name, kind, factory).withScratch(Inbox.scratchBytes(slots));
    }

    private static Candidate exchange(String name, Collective kind, int slots, Function<Exchange, Algorithm> method) {
        return flat(name, kind, slots, context -> method.apply(new Exchange(context, slots)));
    }
}
