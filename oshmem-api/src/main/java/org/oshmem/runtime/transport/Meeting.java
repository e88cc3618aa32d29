package org.oshmem.runtime.transport;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.ShmemException;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.runtime.util.Parcel;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Transport;
import org.oshmem.spi.Waiter;

/**
 * Takes a job from its bootstrap to symmetric memory. An all-gather of a bootstrap can take a second, so the cards of the
 * host's {@link Handshake} also carry the PEs' greetings, and the handles of the first region.
 *
 * <p>A bootstrap that spreads failures then gathers the reports as well, since it can say who is missing. For the others
 * they go through that region, and the job has started with a single all-gather. A transport that does not
 * {@linkplain Transport#supportsQuickStart support that} is connected in a round of its own, which makes no region.
 */
public final class Meeting {
    /** What the layers above add to a meeting. */
    public interface Party {
        /** Returns what this PE tells all the others. */
        String greeting();

        /**
         * Receives every PE's greeting, before any is connected. It may gather more, and throw on all PEs.
         *
         * @return whether this host is crowded
         */
        boolean hear(List<String> greetings);

        /** Says that this PE reaches the region on all the others, and is about to wait for them. */
        void attached(SymmetricRegion region, Spml world);

        /** Says that the region of the last {@link #attached}, if any, is to be given up. */
        void detached();
    }

    /**
     * What a meeting leaves.
     *
     * @param region the job's first, which every PE holds
     * @param routes those of the default context
     */
    public record Outcome(SymmetricRegion region, ContextRoutes routes, boolean isAnyHostCrowded) {}

    /** What a card carries for the meeting. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Enclosure(String greeting, byte @Nullable [] handles) {
        byte[] toBytes() {
            return new Parcel().add(greeting).add(handles).toBytes();
        }

        static Enclosure parse(byte[] bytes) {
            Parcel.Reader in = new Parcel.Reader(bytes);
            return new Enclosure(in.text(), in.bytesOrNull());
        }
    }

    // A report without trouble has these bits, and above them the lowest PE whose memory the reporter maps.
    private static final int IS_CROWDED = 1;
    private static final int MAPS_ONLY_SOME = 2;
    private static final int HOST_SHIFT = 2;

    private final Transports transports;
    private final SetupGather job;
    private final Party party;
    private final long bytes;
    private final boolean reportsThroughRegion;
    private final Waiter waiter;
    private final Handshake handshake;
    private final SpaceTransports host;
    private final RegionMaker maker;

    /** The first region, as one round makes it. A round that fails leaves it half attached, so the next makes another. */
    private final class Round {
        @Nullable
        SymmetricRegion region;

        @Nullable
        FirstReports reports;

        @Nullable
        ContextRoutes routes;

        byte @Nullable [] handles;
        int findings;

        void allocate(long key) {
            if (!handshake.allowsRegions()) {
                return;
            }
            long all = bytes + (reportsThroughRegion ? FirstReports.bytes(transports.nPes()) : 0);
            String shortage = requireNonNull(host.roomCheck).ownProblem(all);
            if (shortage != null) {
                throw new ShmemException(shortage);
            }
            SymmetricRegion own = host.newRegion(key, 0, all, ByteSizes.PAGE);
            region = own;
            reports = reportsThroughRegion ? new FirstReports(own, bytes, transports.myPe(), transports.nPes()) : null;
            handles = RegionHandles.export(own, host.transports());
        }

        void attach(List<byte[]> allHandles) {
            SymmetricRegion own = requireNonNull(region);
            boolean mapsAll = maker.attachAll(
                    own,
                    IntStream.of(maker.thoseWithHandles())
                            .mapToObj(allHandles::get)
                            .toList());
            int first = 0;
            while (first < transports.myPe() && own.peers[first] == null) {
                first++;
            }
            findings = first << HOST_SHIFT | (mapsAll ? 0 : MAPS_ONLY_SOME);
            party.attached(own, new Router(requireNonNull(routes), job.members()));
        }

        int[] gatherReports(int mine) {
            if (reports == null || !handshake.hasTransportForReports()) {
                return handshake.gatherReports(mine);
            }
            if (routes == null) {
                routes = transports.openContext(); // the handshake has failed here, and the others must hear of it
            }
            Spml spml = routes.atomicRoute(requireNonNull(region), transports.myPe());
            return host.transports().get(host.atomicRoute()).probe() != null
                    ? reports.read(mine, spml, waiter)
                    : reports.post(mine, spml, waiter);
        }

        void discard() {
            if (region != null) {
                host.destroyRegion(region);
            }
            if (routes != null) {
                transports.closeContext(routes);
            }
        }
    }

    /**
     * Opens the host's transports.
     *
     * @param bytes how much of the first region the caller needs, from its start: a number of pages
     */
    Meeting(Transports transports, SetupGather job, Party party, long bytes, boolean spreadsFailures, Waiter waiter) {
        this.transports = transports;
        this.job = job;
        this.party = party;
        this.bytes = bytes;
        this.reportsThroughRegion = !spreadsFailures && transports.nPes() > 1;
        this.waiter = waiter;
        this.handshake = transports.beginHandshake(MemorySpace.HOST, job);
        this.host = transports.get(MemorySpace.HOST);
        this.maker = new RegionMaker(host, job, job.members().all());
    }

    /** Collective. If a PE cannot take part, it throws on all of them. */
    Outcome hold() {
        boolean isCrowded = false;
        for (Round earlier = null; ; ) {
            Round round = new Round();
            long key = job.nextKey();
            handshake.attempt(() -> round.allocate(key));
            try {
                List<String> greetings = new ArrayList<>();
                List<byte[]> handles = new ArrayList<>();
                byte[] mine = new Enclosure(earlier == null ? party.greeting() : "", round.handles).toBytes();
                Function<byte[], Enclosure> parser = new RunParser<>(Enclosure::parse);
                for (byte[] theirs : handshake.exchange(mine)) {
                    Enclosure enclosure = parser.apply(theirs);
                    greetings.add(enclosure.greeting);
                    if (enclosure.handles != null) {
                        handles.add(enclosure.handles);
                    }
                }
                if (earlier == null) {
                    isCrowded = party.hear(greetings);
                }
                String problem = handshake.firstProblem();
                if (problem != null) {
                    throw new McaException("The job cannot start: " + problem);
                }
                if (earlier != null) {
                    handshake.attempt(earlier::discard); // only now has every peer done with it
                }
                handshake.connect();
                if (handles.size() < transports.nPes()) {
                    boolean _ = handshake.settle(handshake.gatherReports(handshake.trouble()));
                } else {
                    int[] reports = attach(round, handles, isCrowded);
                    if (handshake.settle(reports)) {
                        return conclude(round, reports);
                    }
                }
            } finally {
                if (round.reports != null) {
                    round.reports.publish(Handshake.FAILED); // if this PE threw before it could report
                }
            }
            party.detached();
            earlier = round;
        }
    }

    /** Returns the PEs' reports. */
    private int[] attach(Round round, List<byte[]> handles, boolean isCrowded) {
        handshake.attempt(() -> round.routes = transports.openContext());
        if (handshake.trouble() == 0) {
            handshake.attempt(() -> round.attach(handles));
        }
        int trouble = handshake.trouble();
        return round.gatherReports(trouble != 0 ? trouble : round.findings | (isCrowded ? IS_CROWDED : 0));
    }

    private Outcome conclude(Round round, int[] reports) {
        int ofAny = 0;
        int[] hosts = new int[reports.length];
        for (int pe = 0; pe < reports.length; pe++) {
            ofAny |= reports[pe];
            hosts[pe] = reports[pe] >> HOST_SHIFT;
        }
        SymmetricRegion region = requireNonNull(round.region);
        host.noteFirstRegion(region, hosts);
        maker.finish(region, (ofAny & MAPS_ONLY_SOME) == 0);
        transports.noteConnected(handshake);
        return new Outcome(region, requireNonNull(round.routes), (ofAny & IS_CROWDED) != 0);
    }
}
