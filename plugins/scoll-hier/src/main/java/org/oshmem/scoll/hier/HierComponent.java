package org.oshmem.scoll.hier;

import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Function;
import org.oshmem.MemorySpace;
import org.oshmem.mca.Level;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Group;
import org.oshmem.spi.ScollComponent;
import org.oshmem.spi.Segments;

/** Offers the algorithms, to teams that are not all on one host. */
public final class HierComponent implements ScollComponent {
    private static final Param<Integer> PRIORITY = Param.priority(85);
    private static final Param<Long> BUFFER_SIZE = Param.size("buffer_size", 256 << 10)
            .range(4 << 10, 64 << 20)
            .level(Level.TUNER_BASIC)
            .sameOnAllPes()
            .help("What a host can send in one step. Each member of a team holds three times as much.");

    /**
     * A strided all-to-all that exceeds the buffer is done in pieces, but is not offered if they would be smaller than
     * this.
     */
    private static final long MIN_PIECE_BYTES = 4096;

    /**
     * The size from which {@link RailReduce} is the default on two hosts; it grows with the number of hosts. Below it,
     * the extra steps cost more than they save.
     */
    private static final long MIN_RAIL_BYTES = 256 << 10;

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
        if (group.isMapped(MemorySpace.HOST)) {
            return Offer.decline("the members are on one host");
        }
        Hosts hosts = new Hosts(group);
        long buffer = settings.get(BUFFER_SIZE) & -Segments.FLAG_SPACING;
        Function<AlgorithmContext, Relay> relay = context -> new Relay(context, hosts, buffer);
        List<Candidate> candidates = new ArrayList<>();
        candidates.add(Candidate.of(
                "dissemination", Collective.BARRIER, relay.andThen(steps -> new Dissemination(steps, false))));
        candidates.add(Candidate.of(
                        "dissemination", Collective.BROADCAST, relay.andThen(steps -> new Dissemination(steps, true)))
                .forBytes(0, buffer));
        candidates.add(Candidate.of("packed", Collective.FCOLLECT, relay.andThen(PackedCollect::new))
                .forBytes(0, buffer / group.nPes()));
        long piece = PackedAlltoall.pieceBytes(hosts, buffer);
        if (piece > 0) {
            candidates.add(Candidate.of("packed", Collective.ALLTOALL, relay.andThen(PackedAlltoall::new))
                    .forBytes(0, piece));
            candidates.add(Candidate.of("packed", Collective.ALLTOALLS, relay.andThen(PackedAlltoall::new))
                    .forBytes(0, piece >= MIN_PIECE_BYTES ? Long.MAX_VALUE : piece));
        }
        if (RailReduce.slotBytes(hosts, buffer) > 0) {
            Candidate rails =
                    Candidate.of("rails", Collective.REDUCE, context -> new RailReduce(context, relay.apply(context)));
            long from = Math.min(buffer, MIN_RAIL_BYTES) * hosts.count() / 2;
            candidates.add(rails.forBytes(from, Long.MAX_VALUE));
            candidates.add(rails.forBytes(0, from - 1).onRequest());
        }
        if (DoublingReduce.pieceBytes(hosts, buffer) > 0) {
            candidates.add(Candidate.of("doubling", Collective.REDUCE, relay.andThen(DoublingReduce::new)));
        }
        candidates.replaceAll(candidate -> candidate.withSharedScratch(Relay.scratchBytes(hosts, buffer)));
        return Offer.of(settings.get(PRIORITY), () -> candidates);
    }
}
