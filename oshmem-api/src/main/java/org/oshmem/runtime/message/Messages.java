package org.oshmem.runtime.message;

import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.memory.HeapMap;
import org.oshmem.runtime.monitor.Monitors;
import org.oshmem.runtime.waiting.PeerWaiter;

/** A team's two-sided messages: a pipe to each member, and the groups that use them. */
public final class Messages {
    final TeamCore team;
    final @Nullable Monitors monitors;

    final UnrunGroups unrun = new UnrunGroups();
    final MessageQueue queue;

    private final HeapMap heap;
    private final Outbox outbox;
    private final Function<Supplier<String>, PeerWaiter> waiters;

    final Lanes lanes;

    /** The group that was last run, which its own thread may reuse. A stale read only makes a new one. */
    @Nullable
    MessageBatch spare;

    /**
     * It uses {@link #bytes} of the team's region, from {@code offset} on.
     *
     * @param waiters makes a group's waiter, given the group's description
     */
    public Messages(
            TeamCore team, long offset, MessageServices services, Function<Supplier<String>, PeerWaiter> waiters) {
        this(team, layout(offset, team.nPes()), services, waiters);
    }

    Messages(
            TeamCore team,
            PipeLayout layout,
            MessageServices services,
            Function<Supplier<String>, PeerWaiter> waiters) {
        this.team = team;
        this.heap = services.heap();
        this.outbox = services.outbox();
        this.waiters = waiters;
        this.monitors = services.monitors();
        this.lanes = new Lanes(team, layout, Long.MAX_VALUE);
        this.queue = new MessageQueue(
                team, services.backoff(), services.waits(), started -> MessageBatch.describe(started, started.length));
    }

    private static PipeLayout layout(long offset, int members) {
        return PipeLayout.of(offset, members, PipeLayout.slotBytes(members, 128 << 10, 512, 16 << 10));
    }

    public static long bytes(int members) {
        return layout(0, members).bytes();
    }

    /** An empty group. {@code device} runs it if its spans are not on the host. */
    public MessageBatch newGroup(DeviceMessages device) {
        MessageBatch batch = spare;
        if (batch == null || batch.owner != Thread.currentThread() || !batch.hasRun) {
            batch = new MessageBatch(this, waiters, device);
        }
        batch.hasRun = false;
        if (batch.device != device) { // spares a collector's barrier in loops
            batch.device = device;
        }
        return batch;
    }

    /** Lets a group that has just run replace the spare one, unless another thread is using that. */
    void offerAsSpare(MessageBatch batch) {
        MessageBatch old = spare;
        if (old != null && old.owner == Thread.currentThread()) {
            old.noteIfUnrun();
        } else if (old != null && !old.hasRun) {
            return;
        }
        spare = batch;
    }

    /** When the team closes: says which groups have messages but were never run, or returns null if none. */
    public @Nullable String describeUnrunGroups() {
        MessageBatch last = spare;
        if (last != null) {
            last.noteIfUnrun();
        }
        return unrun.describe();
    }

    /**
     * When the team closes: says whose messages have arrived but were never received, or returns null if none.
     *
     * @param used the team's messages, or null if this member has never made any
     */
    public static @Nullable String describeUnreceived(TeamCore team, long offset, @Nullable Messages used) {
        String senders = Lanes.describeSenders(team, layout(offset, team.nPes()), used == null ? null : used.lanes);
        return senders == null ? null : senders + " sent messages that this PE never received";
    }

    /** Waits for the groups that have been started. */
    public void awaitStarted() {
        queue.awaitAll();
    }

    Message newMessage() {
        return new Message(team, heap, outbox, lanes);
    }
}
