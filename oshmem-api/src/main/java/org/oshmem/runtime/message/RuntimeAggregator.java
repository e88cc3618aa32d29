package org.oshmem.runtime.message;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import org.oshmem.Aggregator;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.transport.SpaceTransports;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.runtime.waiting.Backoff;
import org.oshmem.runtime.waiting.PeerWaiter;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.spi.Waiter;

/** Fills a batch for each member, and sends it through their {@link Pipe}. A round ends with a last batch to each. */
public final class RuntimeAggregator implements Aggregator {
    private static final int MAX_ITEM_WORDS = 64;

    private final TeamCore team;
    private final SpaceTransports transports;
    private final SymmetricRegion region;
    private final Waiter waiter;
    private final int itemWords;
    private final Pipe[] pipes;

    private final long[][] batches;
    private final MemorySegment[] batchMemory;
    private final int[] filled;
    private final boolean[] sentLast;
    private final boolean[] gotLast;
    private int lastsToSend;
    private int lastsToGet;

    private final long[] arrived;
    private final MemorySegment arrivedMemory;
    private int arrivedWords;
    private int nextItem;
    private int item = -1;
    private int sender;

    /** The members that take pushes: all, or none once this one is done or closed. */
    private int pushLimit;

    private boolean closed;
    private boolean inRound;
    private boolean moved;
    private int refusedBy = Waiter.ANY_PE;
    private long waitState;

    /** Collective on the team, with which the aggregator then goes. {@code transports} are those of host memory. */
    public static RuntimeAggregator create(TeamCore team, SpaceTransports transports, Backoff backoff, int itemWords) {
        if (itemWords < 1 || itemWords > MAX_ITEM_WORDS) {
            throw new IllegalArgumentException(Errors.at("aggregator", team.health) + "itemWords is " + itemWords
                    + "; it must be from 1 to " + MAX_ITEM_WORDS);
        }
        long slotBytes = Pipe.slotBytes(team.nPes(), 1 << 20, 1024, 8192);
        return team.collectively("aggregator(" + itemWords + ")", () -> {
            long bytes = ByteSizes.roundUp(Pipe.bytes(team.nPes(), slotBytes), ByteSizes.PAGE);
            SymmetricRegion region = transports.createRegion(team.control, bytes);
            RuntimeAggregator made = new RuntimeAggregator(team, transports, backoff, region, slotBytes, itemWords);
            team.addDependant(made, made::release);
            return made;
        });
    }

    private RuntimeAggregator(
            TeamCore team,
            SpaceTransports transports,
            Backoff backoff,
            SymmetricRegion region,
            long slotBytes,
            int itemWords) {
        int n = team.nPes();
        this.transports = transports;
        this.team = team;
        this.region = region;
        this.waiter = new PeerWaiter(backoff, team.members, WaitKind.POLLED_PEER, () -> "an aggregator");
        this.itemWords = itemWords;
        this.pipes = new Pipe[n];
        Arrays.setAll(pipes, peer -> new Pipe(region, 0, slotBytes, team.spml, team.myPe(), peer));
        int batchWords = (int) pipes[0].capacity() / Long.BYTES / itemWords * itemWords;
        this.batches = new long[n][batchWords];
        this.batchMemory = new MemorySegment[n];
        Arrays.setAll(batchMemory, peer -> MemorySegment.ofArray(batches[peer]));
        this.filled = new int[n];
        this.sentLast = new boolean[n];
        this.gotLast = new boolean[n];
        this.arrived = new long[batchWords];
        this.arrivedMemory = MemorySegment.ofArray(arrived);
        startRound();
    }

    private void startRound() {
        Arrays.fill(sentLast, false);
        Arrays.fill(gotLast, false);
        lastsToSend = pipes.length;
        lastsToGet = pipes.length;
        pushLimit = pipes.length;
        inRound = false;
    }

    @Override
    public boolean push(long word, int pe) {
        if (!makeRoom(1, pe)) {
            return false;
        }
        batches[pe][filled[pe]++] = word;
        return true;
    }

    @Override
    public boolean push(long[] words, int pe) {
        if (!makeRoom(words.length, pe)) {
            return false;
        }
        System.arraycopy(words, 0, batches[pe], filled[pe], itemWords);
        filled[pe] += itemWords;
        return true;
    }

    private boolean makeRoom(int words, int pe) {
        if (pe < 0 || pe >= pushLimit || words != itemWords) {
            throw badPush(words, pe);
        }
        if (filled[pe] < arrived.length || flush(pe, false)) {
            return true;
        }
        refusedBy = pe;
        return false;
    }

    private RuntimeException badPush(int words, int pe) {
        checkOpen("push");
        team.checkMember("push", "the target PE", pe);
        String where = Errors.at("push", team.health);
        return words != itemWords
                ? new IllegalArgumentException(
                        where + "the item has " + words + " words, but this aggregator's have " + itemWords)
                : new IllegalStateException(where + "this PE has said that it is done with the round");
    }

    /** A batch's header is its words, doubled, plus 1 if it is the last. */
    private boolean flush(int pe, boolean last) {
        checkOpen("push");
        if (!pipes[pe].hasRoom()) {
            return false;
        }
        pipes[pe].send(2L * filled[pe] + (last ? 1 : 0), batchMemory[pe], 0, (long) filled[pe] * Long.BYTES);
        filled[pe] = 0;
        moved = true;
        return true;
    }

    @Override
    public boolean pull() {
        if (nextItem == arrivedWords && !takeBatch()) {
            item = -1;
            return false;
        }
        item = nextItem;
        nextItem += itemWords;
        return true;
    }

    /** Looks at the members in turn. What one sends after its last batch belongs to the next round. */
    private boolean takeBatch() {
        checkOpen("pull");
        for (int tries = 0; tries < pipes.length; tries++) {
            sender = sender + 1 == pipes.length ? 0 : sender + 1;
            Pipe pipe = pipes[sender];
            if (!gotLast[sender] && pipe.hasArrival()) {
                long header = pipe.word();
                arrivedWords = (int) (header / 2);
                nextItem = 0;
                pipe.read(arrivedMemory, 0, (long) arrivedWords * Long.BYTES);
                pipe.empty();
                moved = true;
                gotLast[sender] = header % 2 == 1;
                lastsToGet -= gotLast[sender] ? 1 : 0;
                if (arrivedWords > 0) {
                    return true;
                }
            }
        }
        return false;
    }

    @Override
    public long item(int word) {
        checkPulled("item");
        return arrived[item + Objects.checkIndex(word, itemWords)];
    }

    @Override
    public int sender() {
        checkPulled("sender");
        return sender;
    }

    private void checkPulled(String call) {
        if (item < 0) {
            throw new IllegalStateException(Errors.at(call, team.health) + "no item has just been pulled");
        }
    }

    @Override
    public boolean advance(boolean done) {
        checkOpen("advance");
        inRound = true;
        pushLimit = done ? 0 : pushLimit;
        int awaited = refusedBy;
        for (int pe = 0; pushLimit == 0 && pe < pipes.length; pe++) {
            if (!sentLast[pe] && flush(pe, true)) {
                sentLast[pe] = true;
                lastsToSend--;
            }
            awaited = sentLast[pe] && gotLast[pe] ? awaited : pe;
        }
        if (nextItem == arrivedWords) {
            item = -1;
            takeBatch(); // so that a member which expects nothing need not pull
        }
        boolean hasItems = nextItem < arrivedWords;
        if (lastsToSend == 0 && lastsToGet == 0 && !hasItems) {
            startRound();
            return false;
        }
        boolean stuck = !moved && !hasItems && awaited != Waiter.ANY_PE;
        waitState = stuck ? waiter.idle(waitState, awaited) : Waiter.START;
        moved = false;
        refusedBy = Waiter.ANY_PE;
        return true;
    }

    private void checkOpen(String call) {
        team.health.checkNow(call);
        if (closed) {
            throw new IllegalStateException(Errors.at(call, team.health) + "the aggregator is closed");
        }
    }

    @Override
    public void close() {
        if (!closed && !team.health.isClosed() && !team.health.hasReportedFailure()) {
            if (inRound || Arrays.stream(filled).anyMatch(words -> words > 0)) {
                // The others may be waiting in advance(), where no barrier would find them.
                throw team.health.fail(
                        team.health.myPe(),
                        "PE " + team.health.myPe()
                                + " closed an aggregator in the middle of a round (it ended early or threw)");
            }
            team.collectively("Aggregator.close", () -> {
                team.awaitLastUseOfMemory();
                release();
            });
        }
    }

    private void release() {
        closed = true;
        pushLimit = 0;
        team.removeDependant(this);
        transports.destroyRegion(region);
    }
}
