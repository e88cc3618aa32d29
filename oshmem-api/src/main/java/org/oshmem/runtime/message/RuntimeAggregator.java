package org.oshmem.runtime.message;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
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

/**
 * Collects items in one batch for each member, and sends a batch through that member's {@link Pipe} when it is full. To
 * end a round, a member sends every member a batch that is marked as its last. The round is over when it has also
 * received a last batch from each.
 */
public final class RuntimeAggregator implements Aggregator, TeamCore.Dependant {
    // What poll() returns if it need not wait for a member.
    static final int ROUND_OVER = -2;
    static final int NOT_STUCK = Waiter.ANY_PE;

    private static final int MAX_ITEM_WORDS = 64;

    private final TeamCore team;
    private final SpaceTransports transports;
    private final SymmetricRegion region;
    private final Backoff backoff;
    private final Waiter waiter;
    private final int itemWords;
    private final Pipe[] pipes;

    private final long[][] batches;
    private final MemorySegment[] batchMemory;
    private final int[] batchFill;
    private final boolean[] sentLast;
    private final boolean[] receivedLast;
    private int lastBatchesToSend;
    private int lastBatchesToReceive;

    private final long[] receivedBatch;
    private final MemorySegment receivedMemory;
    private int receivedWords;
    private int nextItem;
    private int item = -1;
    private int sender;

    /**
     * A push must be to a member below this number. It is the team's size, or 0 once this member is done with the round
     * or closed, so that one comparison checks all three.
     */
    private int pushLimit;

    private String howToFinish = "A round ends when advance() returns false";
    private boolean closed;
    private boolean inRound;
    private boolean madeProgress;
    private int blockedOnPe = Waiter.ANY_PE;
    private long waitState;
    private int slowWaitsSeen;

    /**
     * Makes an aggregator, which is released with the team at the latest. Collective on the team.
     *
     * @param transports those of host memory
     */
    public static RuntimeAggregator create(TeamCore team, SpaceTransports transports, Backoff backoff, int itemWords) {
        return create(team, transports, backoff, itemWords, "aggregator(" + itemWords + ")");
    }

    static RuntimeAggregator create(
            TeamCore team, SpaceTransports transports, Backoff backoff, int itemWords, String call) {
        if (itemWords < 1 || itemWords > MAX_ITEM_WORDS) {
            throw new IllegalArgumentException(Errors.at("aggregator", team.health) + "itemWords is " + itemWords
                    + "; it must be from 1 to " + MAX_ITEM_WORDS);
        }
        PipeLayout layout = PipeLayout.unpooled(0, team.nPes(), PipeLayout.slotBytes(team.nPes(), 1 << 20, 1024, 8192));
        return team.collectively(call, () -> {
            long bytes = ByteSizes.roundUp(layout.bytes(), ByteSizes.PAGE);
            SymmetricRegion region = transports.createRegion(team.control, bytes);
            RuntimeAggregator aggregator = new RuntimeAggregator(team, transports, backoff, region, layout, itemWords);
            team.addDependant(aggregator);
            return aggregator;
        });
    }

    private RuntimeAggregator(
            TeamCore team,
            SpaceTransports transports,
            Backoff backoff,
            SymmetricRegion region,
            PipeLayout layout,
            int itemWords) {
        int n = team.nPes();
        this.transports = transports;
        this.team = team;
        this.region = region;
        this.backoff = backoff;
        this.waiter = new PeerWaiter(backoff, team.members, WaitKind.POLLED_PEER, () -> "an aggregator");
        this.itemWords = itemWords;
        this.pipes = new Pipe[n];
        Arrays.setAll(pipes, peer -> new Pipe(region, layout, team.spml, team.myPe(), peer));
        int batchWords = (int) pipes[0].fullCapacity() / Long.BYTES / itemWords * itemWords;
        this.batches = new long[n][batchWords];
        this.batchMemory = new MemorySegment[n];
        Arrays.setAll(batchMemory, peer -> MemorySegment.ofArray(batches[peer]));
        this.batchFill = new int[n];
        this.sentLast = new boolean[n];
        this.receivedLast = new boolean[n];
        this.receivedBatch = new long[batchWords];
        this.receivedMemory = MemorySegment.ofArray(receivedBatch);
        startRound();
    }

    private void startRound() {
        Arrays.fill(sentLast, false);
        Arrays.fill(receivedLast, false);
        lastBatchesToSend = pipes.length;
        lastBatchesToReceive = pipes.length;
        pushLimit = pipes.length;
        inRound = false;
    }

    @Override
    public boolean push(long word, int pe) {
        if (!makeRoom(1, pe)) {
            return false;
        }
        batches[pe][batchFill[pe]++] = word;
        return true;
    }

    @Override
    public boolean push(long[] words, int pe) {
        if (!makeRoom(words.length, pe)) {
            return false;
        }
        System.arraycopy(words, 0, batches[pe], batchFill[pe], itemWords);
        batchFill[pe] += itemWords;
        return true;
    }

    private boolean makeRoom(int words, int pe) {
        if (pe < 0 || pe >= pushLimit || words != itemWords) {
            throw badPush(words, pe);
        }
        if (batchFill[pe] < receivedBatch.length || flush(pe, false)) {
            return true;
        }
        blockedOnPe = pe;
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

    /**
     * Sends a member's batch, or returns false if its pipe is full. The header is twice the number of words, plus 1 if
     * this is the round's last batch.
     */
    private boolean flush(int pe, boolean last) {
        checkOpen("push");
        if (!pipes[pe].hasRoom()) {
            return false;
        }
        pipes[pe].send(2L * batchFill[pe] + (last ? 1 : 0), batchMemory[pe], 0, (long) batchFill[pe] * Long.BYTES);
        batchFill[pe] = 0;
        madeProgress = true;
        return true;
    }

    @Override
    public boolean pull() {
        if (nextItem == receivedWords && !takeBatch()) {
            item = -1;
            return false;
        }
        item = nextItem;
        nextItem += itemWords;
        return true;
    }

    /**
     * Receives the next batch that has items, trying the members round-robin. It skips a member whose last batch has
     * come, because whatever follows that belongs to the next round.
     */
    private boolean takeBatch() {
        checkOpen("pull");
        for (int tries = 0; tries < pipes.length; tries++) {
            sender = sender + 1 == pipes.length ? 0 : sender + 1;
            Pipe pipe = pipes[sender];
            if (!receivedLast[sender] && pipe.hasArrival()) {
                long header = pipe.word();
                receivedWords = (int) (header / 2);
                nextItem = 0;
                pipe.read(receivedMemory, 0, (long) receivedWords * Long.BYTES);
                pipe.empty();
                madeProgress = true;
                receivedLast[sender] = header % 2 == 1;
                lastBatchesToReceive -= receivedLast[sender] ? 1 : 0;
                if (receivedWords > 0) {
                    return true;
                }
            }
        }
        return false;
    }

    @Override
    public long item(int word) {
        checkPulled("item");
        return receivedBatch[item + Objects.checkIndex(word, itemWords)];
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
        int awaited = poll(done);
        if (awaited == ROUND_OVER) {
            return false;
        }
        if (waitState < 0 && slowWaitsSeen != backoff.slowWaits()) {
            waitState = Waiter.START; // the program has waited for something else meanwhile
        }
        waitState = awaited != NOT_STUCK ? waiter.idle(waitState, awaited) : Waiter.START;
        slowWaitsSeen = backoff.slowWaits();
        return true;
    }

    /** {@link #advance} without its pause. Returns the member to wait for, {@link #NOT_STUCK} or {@link #ROUND_OVER}. */
    int poll(boolean done) {
        checkOpen("advance");
        inRound = true;
        pushLimit = done ? 0 : pushLimit;
        int awaited = blockedOnPe;
        for (int pe = 0; pushLimit == 0 && pe < pipes.length; pe++) {
            if (!sentLast[pe] && flush(pe, true)) {
                sentLast[pe] = true;
                lastBatchesToSend--;
            }
            awaited = sentLast[pe] && receivedLast[pe] ? awaited : pe;
        }
        if (nextItem == receivedWords) {
            item = -1;
            // Receive here too, so that a member which expects no items can finish the round without calling pull().
            takeBatch();
        }
        boolean hasItems = nextItem < receivedWords;
        if (lastBatchesToSend == 0 && lastBatchesToReceive == 0 && !hasItems) {
            startRound();
            return ROUND_OVER;
        }
        boolean stuck = !madeProgress && !hasItems;
        madeProgress = false;
        blockedOnPe = Waiter.ANY_PE;
        return stuck ? awaited : NOT_STUCK;
    }

    /** Sets the advice for a program that leaves it unfinished. */
    void adviseToFinish(String advice) {
        howToFinish = advice;
    }

    boolean isClosed() {
        return closed;
    }

    void checkOpen(String call) {
        team.health.checkNow(call);
        if (closed) {
            throw new IllegalStateException(Errors.at(call, team.health) + "the aggregator is closed");
        }
    }

    @Override
    public void close() {
        if (!closed && !team.health.isClosed() && !team.health.hasReportedFailure()) {
            if (isMidRound()) {
                // The other members may be waiting in advance() for this one's last batch. They would never join a
                // collective close, so the job must fail.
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

    private boolean isMidRound() {
        return inRound || Arrays.stream(batchFill).anyMatch(words -> words > 0);
    }

    @Override
    public @Nullable String describeUnfinished() {
        boolean hasArrivals = Arrays.stream(pipes).anyMatch(pipe -> pipe.hasArrival() && pipe.word() > 1);
        if (!isMidRound() && !hasArrivals) {
            return null;
        }
        long unsent = Arrays.stream(batchFill).asLongStream().sum() / itemWords;
        return "an aggregator was left in the middle of a round"
                + (unsent == 0 ? "" : ", with " + unsent + " items that were pushed but not sent")
                + (hasArrivals || nextItem < receivedWords ? ", and items that arrived were not pulled" : "")
                + ". " + howToFinish;
    }

    @Override
    public void release() {
        closed = true;
        pushLimit = 0;
        team.removeDependant(this);
        transports.destroyRegion(region);
    }
}
