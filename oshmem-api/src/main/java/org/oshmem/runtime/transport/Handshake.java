package org.oshmem.runtime.transport;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;
import org.oshmem.ShmemException;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.bootstrap.SetupGather;
import org.oshmem.runtime.util.LibraryThread;
import org.oshmem.runtime.util.Log;
import org.oshmem.spi.Transport;

/**
 * Opens and connects the transports of one memory space, in rounds that all PEs make together:
 *
 * <ol>
 *   <li>They {@linkplain #exchange exchange} {@link Card}s, in one all-gather. If a card names a problem, all stop.
 *   <li>Each PE {@linkplain #connect connects} to the others, and tries their probes.
 *   <li>Each reports how that went, in one int, and all {@linkplain #settle settle} on what follows.
 * </ol>
 *
 * <p>One round is the rule. After a failed probe, the next tries the probes again if a transport has a detour; if
 * one still fails, a further round routes around it. After any other failure, the next cards tell its cause.
 */
final class Handshake {
    /** The report of a PE on which a probe failed. Those of PEs without trouble are not negative. */
    static final int CUT_OFF = -1;

    /** The report of a PE that cannot go on. */
    static final int FAILED = -2;

    /** Room for the reasons of all components. */
    private static final int MAX_PROBLEM_CHARS = 2000;

    private final TransportChoice choice;
    private final SpaceTransports space;
    private final SetupGather world;
    private PeerProbes probes;
    private final Set<String> connected = new HashSet<>();
    private List<Card> cards = List.of();
    private @Nullable String problem;

    /** What lies behind {@link #problem}, if that is no {@link ShmemException}. It is thrown once the peers are warned. */
    private @Nullable Throwable fault;

    /** The transports that have been through {@link #connect}, whether or not they have an address. */
    private final Set<String> introduced = new HashSet<>();

    private boolean areProbesDue = true;
    private boolean isDetourOpen;

    /** Whether one has failed for good. */
    private boolean hasProbeFailed;

    private boolean isRerouted;

    /** Opens the transports, and hands them to {@code space}, which closes them. */
    Handshake(TransportChoice choice, SpaceTransports space, SetupGather world) {
        this.choice = choice;
        this.space = space;
        this.world = world;
        this.probes = new PeerProbes(world.members().myPe());
        choose(choice::open);
    }

    private void choose(Runnable step) {
        attempt(step);
        space.use(choice.transports(), choice.names());
    }

    /** Runs a local step, unless an earlier one has failed. The other PEs learn of a failure from the next card. */
    void attempt(Runnable step) {
        try {
            if (problem == null) {
                LibraryThread.adoptingThreads(step);
            }
        } catch (JobFailedException e) {
            throw e;
        } catch (RuntimeException | Error e) {
            fault = e instanceof ShmemException ? null : e;
            String text = fault == null ? String.valueOf(e.getMessage()) : e.toString();
            problem = text.substring(0, Math.min(text.length(), MAX_PROBLEM_CHARS));
        }
    }

    /** Begins a round, and returns every PE's enclosure. Collective. */
    List<byte[]> exchange(byte[] enclosure) {
        List<Card.Entry> entries = new ArrayList<>();
        attempt(() -> {
            for (int i = 0; i < space.names().size(); i++) {
                Transport transport = space.transports().get(i);
                entries.add(new Card.Entry(
                        space.names().get(i),
                        transport.supportsQuickStart(),
                        transport.hasDetour(),
                        transport.probe(),
                        transport.address()));
            }
        });
        if (fault instanceof RuntimeException own) {
            throw own;
        } else if (fault instanceof Error own) {
            throw own;
        }
        Card mine = new Card(problem, probes.firstFailure(), probes.unreachable(), enclosure, entries);
        cards = new ArrayList<>();
        List<byte[]> enclosures = new ArrayList<>();
        Function<byte[], Card> parser = new RunParser<>(Card::parse);
        for (byte[] theirs : world.allGather(mine.toBytes())) {
            cards.add(parser.apply(theirs));
            enclosures.add(cards.getLast().enclosure());
        }
        return enclosures;
    }

    /** Returns, on all PEs, why one of them cannot go on; or null if all can. */
    @Nullable
    String firstProblem() {
        for (int pe = 0; pe < cards.size(); pe++) {
            if (cards.get(pe).problem() != null) {
                String cause = hasProbeFailed ? firstProbeFailure() : null;
                return (cause == null ? "" : cause + ". No other transport can stand in: ") + "PE " + pe + ": "
                        + cards.get(pe).problem();
            }
        }
        return null;
    }

    private @Nullable String firstProbeFailure() {
        for (int pe = 0; pe < cards.size(); pe++) {
            if (cards.get(pe).probeFailure() != null) {
                return "PE " + pe + ": " + cards.get(pe).probeFailure();
            }
        }
        return null;
    }

    /** Acts on cards that name no problem. It does not communicate. */
    void connect() {
        if (!haveSameNames() && cards.stream().anyMatch(Card::hasAddress)) {
            throw new McaException("The PEs chose different spml components: "
                    + cards.stream().map(Card::names).distinct().toList() + ".");
        }
        // These come first, so that a PE which fails later can still report that over the network.
        attempt(() -> passOnAddresses(true));
        if (areProbesDue) {
            areProbesDue = false;
            attempt(() -> probes.tryAll(space, cards));
        } else if (hasProbeFailed && !isRerouted) {
            isRerouted = true;
            choose(() -> choice.keepToGroups(
                    PeerProbes.groups(cards.stream().map(Card::unreachable).toList())));
        }
        attempt(() -> passOnAddresses(false));
        introduced.addAll(space.names());
    }

    /** Whether the transports can make a region yet. Most expect to have been connected first. */
    boolean allowsRegions() {
        for (int i = 0; i < space.names().size(); i++) {
            Transport transport = space.transports().get(i);
            boolean needsNoPeers = transport.probe() == null && transport.address() == null;
            if (!transport.supportsQuickStart()
                    && !needsNoPeers
                    && !introduced.contains(space.names().get(i))) {
                return false;
            }
        }
        return true;
    }

    private boolean haveSameNames() {
        Card first = cards.getFirst();
        for (Card card : cards) {
            if (!card.hasSameNames(first)) {
                return false;
            }
        }
        return true;
    }

    private void passOnAddresses(boolean ofQuickStarters) {
        List<Card.Entry> mine = cards.get(world.members().myPe()).transports();
        for (int i = 0; i < mine.size(); i++) {
            Card.Entry entry = mine.get(i);
            if (entry.address() != null
                    && entry.supportsQuickStart() == ofQuickStarters
                    && connected.add(entry.name())) {
                List<byte[]> addresses = new ArrayList<>();
                for (Card card : cards) {
                    addresses.add(requireNonNull(
                            card.transports().get(i).address(), "a transport has an address on some PEs only"));
                }
                space.transports().get(i).connect(addresses);
            }
        }
    }

    /** After the last round. Returns whether some transport has an address, and so needs its peers to the very end. */
    boolean finish() {
        if (isRerouted && world.members().myPe() == 0) {
            Log.warn("Some PEs fall back to a slower transport. " + firstProbeFailure() + ".");
        }
        return !connected.isEmpty();
    }

    /** Whether the transport that reaches every PE can carry this round's reports. All PEs get the same answer. */
    boolean hasTransportForReports() {
        if (!haveSameNames() || !space.hasAtomicRoute()) {
            return false;
        }
        for (Card card : cards) {
            Card.Entry entry = card.entry(space.names().get(space.atomicRoute()));
            if (entry == null || !entry.supportsQuickStart()) {
                return false;
            }
        }
        return true;
    }

    /** Returns {@link #FAILED} or {@link #CUT_OFF} if that applies to this PE, and otherwise 0. */
    int trouble() {
        return problem != null ? FAILED : probes.firstFailure() != null && !isRerouted ? CUT_OFF : 0;
    }

    /** Returns every PE's report, by way of the all-gather. Collective. */
    int[] gatherReports(int mine) {
        if (world.members().size() == 1) {
            return new int[] {mine};
        }
        List<byte[]> all =
                world.allGather(ByteBuffer.allocate(Integer.BYTES).putInt(mine).array());
        int[] reports = new int[all.size()];
        ByteBuffer in = ByteBuffer.allocate(Integer.BYTES);
        for (int pe = 0; pe < reports.length; pe++) {
            reports[pe] = in.put(0, all.get(pe)).getInt(0);
        }
        return reports;
    }

    /** Ends a round. Returns true if no PE had trouble, and otherwise prepares for the next round. */
    boolean settle(int[] reports) {
        int worst = 0;
        for (int report : reports) {
            worst = Math.min(worst, report);
        }
        if (worst == FAILED) {
            // All will stop after the next exchange, and the quickest must not be taken for the cause.
            connected.forEach(
                    name -> space.transports().get(space.names().indexOf(name)).expectDepartures());
        } else if (worst == CUT_OFF && !isDetourOpen && cards.stream().anyMatch(Card::hasDetour)) {
            isDetourOpen = true;
            areProbesDue = true;
            probes = new PeerProbes(world.members().myPe());
            attempt(() ->
                    space.transports().stream().filter(Transport::hasDetour).forEach(Transport::openDetour));
        } else if (worst == CUT_OFF) {
            hasProbeFailed = true;
            choose(choice::openLastResorts);
        }
        return worst == 0;
    }
}
