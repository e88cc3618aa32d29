package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.JobFailedException;
import org.oshmem.MessageGroup;
import org.oshmem.Span;
import org.oshmem.spi.Waiter;

/**
 * Two-sided messages on a team. The GPU has pipes of its own. On the host a small one, or one from memory that is not symmetric, passes through the pair's
 * {@link Pipe} in pieces. A large symmetric one sends only its address, and the receiver gets it in one copy.
 */
final class Messages {
    /** Up to here a send needs no receiver yet; beyond, saving a copy is worth the wait. */
    private static final long MAX_EAGER_BYTES = 4096;

    // A header word: the length in elements, the type, and whether the data are only an address.
    private static final long BY_ADDRESS = 1;
    private static final int TYPE_SHIFT = 1;
    private static final int LENGTH_SHIFT = 4;
    private static final List<ElementType<?>> TYPES = List.of(
            ElementType.DOUBLE,
            ElementType.LONG,
            ElementType.FLOAT,
            ElementType.INT,
            ElementType.BYTE,
            ElementType.SHORT);

    /** One direction of a pipe. Its messages take tickets, so that they go in order, whatever their threads. */
    private static final class Lane {
        final Pipe pipe;
        final int peer;
        final AtomicLong nextTicket = new AtomicLong();
        final AtomicLong serving = new AtomicLong();

        Lane(Pipe pipe, int peer) {
            this.pipe = pipe;
            this.peer = peer;
        }
    }

    private final RuntimeTeam team;
    /** Null unless the messages are steps of a collective call. */
    private final @Nullable Waiter callsWaiter;

    private final Supplier<DeviceMessages> onDevice;

    /** Each peer's outgoing lane, then its incoming one. */
    private final Lane[] lanes;

    /** The group that was last run, which its own thread may reuse. A stale read only makes a new one. */
    private @Nullable Batch spare;

    Messages(RuntimeTeam team, long offset, @Nullable Waiter callsWaiter, Supplier<DeviceMessages> onDevice) {
        this.onDevice = onDevice;
        this.team = team;
        this.callsWaiter = callsWaiter;
        this.lanes = new Lane[2 * team.nPes()];
        for (int peer = 0; peer < team.nPes(); peer++) {
            Pipe pipe = new Pipe(team.region, offset, slotBytes(team.nPes()), team.spml, team.myPe(), peer);
            lanes[2 * peer] = new Lane(pipe, peer);
            lanes[2 * peer + 1] = new Lane(pipe, peer);
        }
    }

    private static long slotBytes(int members) {
        return Pipe.slotBytes(members, 128 << 10, 512, 16 << 10);
    }

    static long bytes(int members) {
        return Pipe.bytes(members, slotBytes(members));
    }

    /** With a stream, running the group only enqueues it. */
    Batch newGroup(@Nullable RuntimeStream stream) {
        Batch batch = spare;
        if (batch == null || batch.owner != Thread.currentThread() || !batch.hasRun) {
            batch = new Batch();
        }
        batch.hasRun = false;
        if (batch.stream != stream) {
            batch.stream = stream;
        }
        return batch;
    }

    /** One message, and how far it has got. */
    private final class Transfer {
        private final long[] address = new long[1];
        private final MemorySegment addressWord = MemorySegment.ofArray(address);
        private @Nullable View<?> view;
        private int lane;
        private long index;
        private long count;
        private long typeBits;
        private long ticket;
        private long moved;
        private boolean started;
        private boolean done;

        void set(View<?> newView, long newIndex, long newCount, int newLane) {
            if (view != newView) { // spares a collector's barrier in loops
                view = newView;
                typeBits = (long) TYPES.indexOf(newView.type) << TYPE_SHIFT;
            }
            index = newIndex;
            count = newCount;
            lane = newLane;
            moved = 0;
            started = false;
            done = false;
        }

        /** Does what can be done without waiting, and returns whether that was anything. */
        boolean advance() {
            Lane mine = lanes[lane];
            // Acquire pairs with the release below, in the thread that used the pipe before.
            if (done || mine.serving.getAcquire() != ticket) {
                return false;
            }
            View<?> span = requireNonNull(view);
            long header = count << LENGTH_SHIFT | typeBits;
            boolean advanced = lane % 2 == 0 ? send(mine.pipe, span, header) : receive(mine, span, header);
            if (done) {
                mine.serving.setRelease(ticket + 1);
            }
            return advanced;
        }

        private boolean send(Pipe pipe, View<?> source, long header) {
            long bytes = count << source.shift;
            SymmetricArray<?> byAddress =
                    bytes > MAX_EAGER_BYTES && source instanceof SymmetricArray<?> array ? array : null;
            if (byAddress != null && started) {
                done = pipe.isDrained();
                return done;
            }
            if (!pipe.hasRoom()) {
                return false;
            }
            started = true;
            if (byAddress != null) {
                address[0] = byAddress.heapAddress() + (index << source.shift);
                pipe.send(header | BY_ADDRESS, addressWord, 0, Long.BYTES);
            } else {
                long piece = Math.min(bytes - moved, pipe.capacity());
                pipe.send(header, requireNonNull(source.elements), (index << source.shift) + moved, piece);
                moved += piece;
                done = moved == bytes;
            }
            return true;
        }

        private boolean receive(Lane from, View<?> dest, long header) {
            Pipe pipe = from.pipe;
            if (!pipe.hasArrival()) {
                return false;
            }
            long theirs = pipe.word();
            if ((theirs & ~BY_ADDRESS) != header) {
                throw mismatch(from.peer, theirs, dest);
            }
            long bytes = count << dest.shift;
            if ((theirs & BY_ADDRESS) != 0) {
                team.pe.hostHeap().get(team.spml, dest, index, pipe.firstDataWord(), bytes, from.peer);
                moved = bytes;
            } else {
                long piece = Math.min(bytes - moved, pipe.capacity());
                pipe.read(requireNonNull(dest.elements), (index << dest.shift) + moved, piece);
                moved += piece;
            }
            pipe.empty();
            done = moved == bytes;
            return true;
        }

        private JobFailedException mismatch(int member, long theirs, View<?> dest) {
            int sender = team.members.worldPe(member);
            String sent = (theirs >>> LENGTH_SHIFT) + " " + TYPES.get((int) (theirs >> TYPE_SHIFT) & 7) + "s";
            return team.health.fail(
                    team.pe.myPe(),
                    "a message's sizes differ: PE " + sender + " sent " + sent + ", but PE " + team.pe.myPe()
                            + " receives " + count + " " + dest.type + "s");
        }
    }

    /** A group of messages. */
    final class Batch implements MessageGroup {
        private final Thread owner = Thread.currentThread();
        private final Waiter waiter =
                callsWaiter != null ? callsWaiter : new DepartureWatch(team.pe, team.members, this::describe);
        private @Nullable RuntimeStream stream;
        private boolean hasRun;
        private Transfer[] transfers = {};
        private int size;

        @Override
        public MessageGroup send(Span<?> source, int pe) {
            View<?> view = checked("send", (View<?>) source, pe);
            add(view, 0, view.length, pe, true);
            return this;
        }

        @Override
        public MessageGroup recv(Span<?> dest, int pe) {
            View<?> view = checked("recv", (View<?>) dest, pe);
            view.checkWritable("recv", team.health);
            add(view, 0, view.length, pe, false);
            return this;
        }

        private View<?> checked(String call, View<?> view, int pe) {
            checkUnused(call);
            requireNonNull(view, "span").checkUsable(call, "the span", team.health);
            team.checkMember(call, "the peer", pe);
            if (stream != null) {
                stream.use(call, "the span", view);
            } else if (size > 0 && isOnDevice() != (view.elements == null)) {
                throw new IllegalArgumentException(Errors.at(call, team.health) + "the span is in " + view.space()
                        + " memory, unlike the group's first; a group must be all in one");
            }
            return view;
        }

        /** Such as "exchange().send(long[8]#1, 3)", with the first few messages that have not ended. */
        private String describe() {
            return Stream.of(transfers)
                    .limit(size)
                    .filter(transfer -> !transfer.done)
                    .limit(3)
                    .map(transfer -> (transfer.lane % 2 == 0 ? ".send(" : ".recv(") + transfer.view + ", "
                            + transfer.lane / 2 + ")")
                    .collect(joining("", "exchange()", ""));
        }

        private boolean isOnDevice() {
            return size > 0 && requireNonNull(transfers[0].view).elements == null;
        }

        private void checkUnused(String call) {
            if (hasRun) {
                throw new IllegalStateException(
                        Errors.at(call, team.health) + "this group has run; start another with exchange()");
            }
        }

        void add(View<?> view, long index, long count, int peer, boolean sends) {
            if (size == transfers.length) {
                transfers = Arrays.copyOf(transfers, 2 * size + 2);
                for (int i = size; i < transfers.length; i++) {
                    transfers[i] = new Transfer();
                }
            }
            transfers[size++].set(view, index, count, 2 * peer + (sends ? 0 : 1));
        }

        @Override
        public void run() {
            checkUnused("run");
            team.checkOpen("run");
            for (int i = 0; i < size; i++) {
                requireNonNull(transfers[i].view).checkUsable("run", "a span", team.health);
            }
            if (stream != null) {
                stream.open("run");
            }
            Monitors monitors = team.health.monitors;
            long start = monitors == null ? 0 : System.nanoTime();
            try {
                if (isOnDevice()) {
                    launch();
                } else {
                    complete();
                }
            } catch (RuntimeException | Error e) {
                throw team.health.failBecauseOf(e); // a message stopped halfway blocks its pipe for good
            }
            if (monitors != null) {
                report(monitors, start);
            }
            for (int i = 0; i < size; i++) {
                if (transfers[i].view instanceof LocalSpan) {
                    transfers[i].view = null; // or a spare group would keep the user's array alive
                }
            }
            size = 0;
            hasRun = true;
            if (spare != this) {
                spare = this;
            }
        }

        /** The messages ran together, so the first is given the group's time. */
        private void report(Monitors monitors, long start) {
            for (int i = 0; i < size; i++) {
                Transfer transfer = transfers[i];
                View<?> view = requireNonNull(transfer.view);
                monitors.report(
                        transfer.lane % 2 == 0 ? "send" : "recv",
                        i == 0 ? start : System.nanoTime(),
                        team.worldPe(transfer.lane / 2),
                        transfer.count << view.shift,
                        view.space());
            }
        }

        private void launch() {
            RuntimeStream target = stream != null ? stream : team.pe.device().defaultStream;
            DeviceMessages messages = onDevice.get();
            target.awaitRoom(target);
            synchronized (messages) {
                target.follow(messages.order());
                for (int i = 0; i < size; i++) {
                    Transfer transfer = transfers[i];
                    View<?> view = requireNonNull(transfer.view);
                    messages.pipes()
                            .add(
                                    transfer.lane % 2 == 0,
                                    transfer.lane / 2,
                                    view.memory,
                                    view.at(transfer.index),
                                    view.type,
                                    transfer.count);
                }
                messages.pipes().launch(target.queue);
            }
            if (stream == null) {
                target.awaitIdle("run", waiter);
            }
        }

        private void complete() {
            for (int i = 0; i < size; i++) {
                transfers[i].ticket = lanes[transfers[i].lane].nextTicket.getAndIncrement();
            }
            long state = Waiter.START;
            for (int first = 0; first < size; ) {
                boolean advanced = false;
                for (int i = first; i < size; i++) {
                    advanced |= transfers[i].advance();
                }
                while (first < size && transfers[first].done) {
                    first++;
                }
                state = advanced ? Waiter.START : waiter.idle(state, lanes[transfers[first].lane].peer);
            }
        }
    }
}
