package org.oshmem.runtime.message;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.Span;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.monitor.Monitors;
import org.oshmem.runtime.waiting.WaitKind;
import org.oshmem.runtime.waiting.WaitSubject;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;

/**
 * A team's messages of encoded values. The receiver learns a value's length and codec from the header of its first
 * slot. A send never waits: what the pipe cannot take stays in a {@link MessageQueue}.
 *
 * <p>Every team has these pipes, because a first use is not collective and so cannot allocate. They are therefore small,
 * and large values go through the {@link Outbox}, even to peers that are not mapped.
 *
 * <p>A member that closes the team sets a flag behind its pipes. A sender that closes reads it, and drops what that member
 * will never receive.
 */
public final class ValueMessages {
    /** A value that has been received. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Arrival(int sender, byte[] bytes) {}

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record OwnValue(int codecId, byte[] bytes) {}

    /** A value that is this thread's to receive. {@code rest} is null if it is all there. */
    private record Claim(Arrival arrival, MessageQueue.@Nullable Started rest) {}

    private final TeamCore team;
    private final MessageServices services;
    private final Lanes lanes;
    private final MessageQueue queue;
    private final long closedFlag;

    /** The first member for which {@link #finishSends} has dropped values, or -1. */
    private int droppedFor = -1;

    /** What this member has sent to itself. It bypasses the pipes, so that closing never waits for it. */
    private final Queue<OwnValue> own = new ConcurrentLinkedQueue<>();

    /** Where a search of all members begins, so that a busy sender cannot starve the others. */
    private int nextSender;

    /** It uses {@link #bytes} of the team's region, from {@code offset} on. */
    public ValueMessages(TeamCore team, long offset, MessageServices services) {
        PipeLayout layout = layout(offset, team.nPes());
        this.team = team;
        this.services = services;
        this.closedFlag = closedFlag(team, offset);
        this.lanes = new Lanes(team, layout, Pipe.SLOTS * layout.slotBytes());
        this.queue = new MessageQueue(team, services.backoff(), services.waits(), ValueMessages::describe);
    }

    private static PipeLayout layout(long offset, int members) {
        return PipeLayout.of(offset, members, PipeLayout.slotBytes(members, 16 << 10, 256, 1024));
    }

    public static long bytes(int members) {
        return layout(0, members).bytes() + Segments.FLAG_SPACING;
    }

    private static long closedFlag(TeamCore team, long offset) {
        return offset + bytes(team.nPes()) - Segments.FLAG_SPACING;
    }

    private static String describe(Message[] messages) {
        return messages.length == 0
                ? "values()"
                : messages[0].isSend()
                        ? "values().send(" + messages[0].count() + " bytes, " + messages[0].peer() + ")"
                        : "values().receive(" + messages[0].peer() + ")";
    }

    /** Takes over the bytes. */
    public void send(RuntimeCodec<?> codec, byte[] bytes, int member) {
        long start = now();
        if (member == team.myPe()) {
            own.add(new OwnValue(codec.id(), bytes));
            team.spml.activity.note(); // another thread may be waiting for it
        } else {
            MessageQueue.Started _ = start(codec, bytes, member, true);
        }
        report("send", start, member, bytes);
    }

    private MessageQueue.Started start(RuntimeCodec<?> codec, byte[] bytes, int member, boolean sends) {
        Message message = new Message(team, services.heap(), services.outbox(), lanes);
        message.set((AbstractSpan<?>) Span.of(bytes), 0, bytes.length, lanes.open(member, sends));
        message.label(codec.id());
        return queue.start(new Message[] {message}, 1, null, !sends);
    }

    /** Waits for the next value from that member, or from any for {@link Waiter#ANY_PE}. */
    public Arrival receive(String call, RuntimeCodec<?> codec, int member) {
        long start = now();
        int awaited = team.nPes() == 1 ? 0 : member;
        Claim claim = claim(call, codec, member);
        WaitSubject subject = new Receive(member);
        for (long state = Waiter.START; claim == null; claim = claim(call, codec, member)) {
            // A value that another thread is still receiving may hide one that has arrived behind it.
            boolean needsPeer = awaited != Waiter.ANY_PE
                    && lanes.get(lanes.open(awaited, false)).isFree();
            state = queue.help()
                    ? Waiter.START
                    : services.backoff().idle(state, needsPeer ? awaited : Waiter.ANY_PE, subject);
        }
        return finish(claim, start);
    }

    /** Returns null if no value has begun to arrive. */
    public @Nullable Arrival tryReceiveAny(String call, RuntimeCodec<?> codec) {
        long start = now();
        team.health.checkNow(call);
        services.backoff().progress();
        queue.help();
        Claim claim = claim(call, codec, Waiter.ANY_PE);
        return claim == null ? null : finish(claim, start);
    }

    private synchronized @Nullable Claim claim(String call, RuntimeCodec<?> codec, int member) {
        if (member != Waiter.ANY_PE) {
            return claimFrom(call, codec, member);
        }
        Claim claim = null;
        for (int tries = 0; claim == null && tries < team.nPes(); tries++) {
            int sender = nextSender;
            nextSender = sender + 1 == team.nPes() ? 0 : sender + 1;
            claim = claimFrom(call, codec, sender);
        }
        return claim;
    }

    private @Nullable Claim claimFrom(String call, RuntimeCodec<?> codec, int sender) {
        if (sender == team.myPe()) {
            OwnValue value = own.peek();
            if (value == null) {
                return null;
            }
            checkCodec(call, codec, value.codecId(), sender);
            return new Claim(new Arrival(sender, own.remove().bytes()), null);
        }
        Lane lane = lanes.from(sender);
        if (lane == null || !lane.isFree() || !lane.pipe.hasArrival()) {
            return null;
        }
        long header = lane.pipe.word();
        checkCodec(call, codec, Message.labelIn(header), sender);
        byte[] bytes = new byte[Message.labelledLengthIn(header)];
        return new Claim(new Arrival(sender, bytes), start(codec, bytes, sender, false));
    }

    private void checkCodec(String call, RuntimeCodec<?> codec, int theirs, int sender) {
        if (theirs != codec.id()) {
            throw new IllegalArgumentException(
                    Errors.at(call, team.health) + "the codecs differ: the next value from PE "
                            + team.worldPe(sender) + " was sent with " + Codecs.nameOf(theirs) + ", but this call uses "
                            + codec + ". The value stays there, for a receive with the sender's codec");
        }
    }

    private Arrival finish(Claim claim, long start) {
        if (claim.rest() != null) {
            claim.rest().awaitOrFail();
        }
        report("recv", start, claim.arrival().sender(), claim.arrival().bytes());
        return claim.arrival();
    }

    private long now() {
        return services.monitors() == null ? 0 : System.nanoTime();
    }

    private void report(String call, long start, int member, byte[] bytes) {
        Monitors monitors = services.monitors();
        if (monitors != null) {
            monitors.report(call, start, team.worldPe(member), bytes.length, MemorySpace.HOST);
        }
    }

    /** When the team closes: gives the senders back the buffers of the values that have not been received. */
    public void freeUnreceived() {
        for (int sender = 0; sender < team.nPes(); sender++) {
            Lane lane = lanes.from(sender);
            if (lane != null && lane.isFree() && lane.pipe.hasArrival()) {
                lane.pipe.forEachArrival((header, buffer) -> {
                    if (Message.isInOutbox(header)) {
                        services.outbox().free(team.spml, lane.peer, (int) buffer);
                    }
                });
                team.spml.quiet();
            }
        }
    }

    /** Tells senders that this member will receive nothing more, and will touch none of their buffers. */
    public static void markClosed(TeamCore team, long offset) {
        Segments.setRelease(team.region.segment(), closedFlag(team, offset), 1); // pairs with the get in hasClosed()
    }

    private boolean hasClosed(int member) {
        long[] flag = new long[1];
        team.spml.get(Memory.of(MemorySegment.ofArray(flag)), 0, team.region, closedFlag, Long.BYTES, member);
        VarHandle.acquireFence(); // pairs with the release in markClosed()
        return flag[0] != 0;
    }

    /** Waits until each receiver has closed the team, or can read all that has been sent without this member's help. */
    public void finishSends() {
        queue.awaitAllBut(lane -> {
            boolean isForsaken = lane.sends && hasClosed(lane.peer);
            if (isForsaken && droppedFor < 0) {
                droppedFor = lane.peer;
            }
            return isForsaken;
        });
        for (Lane lane : lanes.all()) {
            if (lane.sends && services.outbox().isUsedBy(lane) && hasClosed(lane.peer)) {
                services.outbox().reclaim(lane);
            }
        }
    }

    /** After {@link #finishSends}: says for whom it has dropped values, or returns null. */
    public @Nullable String describeDropped() {
        return droppedFor < 0 ? null : "this PE sent values that PE " + team.worldPe(droppedFor) + " never received";
    }

    /**
     * When the team closes: says whose values have arrived but were never received, or returns null if none.
     *
     * @param used the team's value messages, or null if this member has never made them
     */
    public static @Nullable String describeUnreceived(TeamCore team, long offset, @Nullable ValueMessages used) {
        String senders = Lanes.describeSenders(team, layout(offset, team.nPes()), used == null ? null : used.lanes);
        if (senders == null && used != null && !used.own.isEmpty()) {
            senders = "PE " + team.health.myPe();
        }
        return senders == null ? null : senders + " sent values that this PE never received";
    }

    /** The wait for a value's first slot. Nothing has been taken yet, so an interrupt need not fail the job. */
    private final class Receive implements WaitSubject {
        private final int member;

        Receive(int member) {
            this.member = member;
        }

        @Override
        public String describe() {
            return member == Waiter.ANY_PE ? "values().receiveAny()" : "values().receive(" + member + ")";
        }

        @Override
        public WaitKind kind() {
            return member == Waiter.ANY_PE && team.nPes() > 1 ? WaitKind.WORD : WaitKind.PEER;
        }

        @Override
        public int worldPe(int peer) {
            return team.worldPe(peer);
        }
    }
}
