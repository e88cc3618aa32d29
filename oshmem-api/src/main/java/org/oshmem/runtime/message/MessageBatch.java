package org.oshmem.runtime.message;

import static java.util.stream.Collectors.joining;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.oshmem.MessageGroup;
import org.oshmem.Request;
import org.oshmem.Span;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.LocalSpan;
import org.oshmem.runtime.memory.Operands;
import org.oshmem.runtime.monitor.Monitors;
import org.oshmem.runtime.waiting.PeerWaiter;

/** A group of sends and receives that make progress together, so that their order cannot deadlock. */
public final class MessageBatch implements MessageGroup {
    final Thread owner = Thread.currentThread();
    DeviceMessages device;
    boolean hasRun;

    private final Messages pipes;
    private final TeamCore team;
    private final PeerWaiter waiter;
    private final LaneSchedule schedule;
    private Message[] messages = Message.NONE;
    private int size;
    private boolean isOnHost = true;

    /** Null while the group is empty, and while it is the team's spare one, which closing looks at anyway. */
    private UnrunGroups.@Nullable Note note;

    MessageBatch(Messages pipes, Function<Supplier<String>, PeerWaiter> waiters, DeviceMessages device) {
        this.pipes = pipes;
        this.team = pipes.team;
        this.device = device;
        this.schedule = new LaneSchedule(2 * team.nPes());
        this.waiter = waiters.apply(() -> describe(messages, size));
    }

    @Override
    public MessageGroup send(Span<?> source, int pe) {
        addWhole("send", (AbstractSpan<?>) source, pe, true);
        return this;
    }

    @Override
    public MessageGroup recv(Span<?> dest, int pe) {
        addWhole("recv", (AbstractSpan<?>) dest, pe, false);
        return this;
    }

    @OutOfLine
    private void addWhole(String call, AbstractSpan<?> span, int pe, boolean sends) {
        checkUnused(call);
        span.checkUsable(call, "the span", team.health);
        team.checkMember(call, "the peer", pe);
        if (size > 0 && span.isOnHost != isOnHost) {
            throw new IllegalArgumentException(Errors.at(call, team.health) + "the span is in " + span.space()
                    + " memory, unlike the group's first; a group must be all in one");
        }
        if (!sends) {
            span.checkWritable(call, team.health);
        }
        add(span, 0, span.length, pe, sends);
        if (size == 1 && pipes.spare != this) {
            note = pipes.unrun.add(messages[0], true);
        }
    }

    private void checkUnused(String call) {
        if (hasRun) {
            throw new IllegalStateException(
                    Errors.at(call, team.health) + "this group has run; start another with exchange()");
        }
    }

    /** Such as "exchange().send(long[8]#1, 3)", with the first few messages that have not ended. */
    static String describe(Message[] messages, int size) {
        return Stream.of(messages)
                .limit(size)
                .filter(message -> !message.done)
                .limit(3)
                .map(message -> Message.describe(message.isSend(), String.valueOf(message.span), message.peer()))
                .collect(joining("", "exchange()", ""));
    }

    /** Makes a note of the group if it has messages that have not run. It is about to be forgotten, or to be closed. */
    void noteIfUnrun() {
        if (size > 0 && note == null) {
            note = pipes.unrun.add(messages[0], false);
        }
    }

    /** Adds a message whose arguments have been checked. */
    @OutOfLine
    void add(AbstractSpan<?> span, long index, long count, int peer, boolean sends) {
        if (size == messages.length) {
            grow();
        }
        isOnHost = span.isOnHost;
        messages[size++].set(span, index, count, pipes.lanes.open(peer, sends));
    }

    private void grow() {
        messages = Arrays.copyOf(messages, 2 * size + 2);
        for (int i = size; i < messages.length; i++) {
            messages[i] = pipes.newMessage();
        }
    }

    @Override
    @OutOfLine
    public void run() {
        checkUnused("run");
        team.checkOpen("run");
        checkSpans("run", false);
        if (isOnHost && pipes.queue.isBusy()) {
            runInQueue();
            return;
        }
        // A GPU has no memory to spare for copies.
        BitSet overwritten = isOnHost ? OverwrittenSends.among(messages, size) : null;
        if (overwritten != null) {
            carryOutFromCopies(overwritten);
        } else {
            carryOut(pipes.monitors);
        }
    }

    @Override
    @OutOfLine
    public Request start() {
        checkUnused("start");
        team.checkOpen("start");
        checkSpans("start", true);
        if (pipes.monitors != null) {
            report(pipes.monitors, messages, size, System.nanoTime());
        }
        return handOver(false);
    }

    /** Its messages may be behind those of started groups. In the queue, this thread advances those too. */
    private void runInQueue() {
        Monitors monitors = pipes.monitors;
        long start = monitors == null ? 0 : System.nanoTime();
        Message[] reported = monitors == null ? Message.NONE : duplicates();
        List<Runnable> copiesBack = replaceConfinedSpans();
        handOver(true).awaitOrFail();
        copiesBack.forEach(Runnable::run);
        if (monitors != null) {
            report(monitors, reported, reported.length, start);
        }
    }

    /** Other threads advance the queue too, so they get copies. Returns the steps that deliver what is received. */
    private List<Runnable> replaceConfinedSpans() {
        List<Runnable> copiesBack = List.of();
        for (int i = 0; i < size; i++) {
            if (messages[i].span().isConfined()) {
                copiesBack = copiesBack.isEmpty() ? new ArrayList<>() : copiesBack;
                copiesBack.add(replaceByCopy(messages[i], messages[i].span()));
            }
        }
        return copiesBack;
    }

    private static <T> Runnable replaceByCopy(Message message, AbstractSpan<T> confined) {
        AbstractSpan<T> copy = copyOf(confined, Arena.ofAuto());
        message.set(copy, 0, message.count(), message.lane);
        return message.isSend() ? () -> {} : () -> confined.copyFrom(copy);
    }

    /** The queue reuses the messages themselves as soon as they have finished. */
    private Message[] duplicates() {
        Message[] duplicates = new Message[size];
        for (int i = 0; i < size; i++) {
            duplicates[i] = pipes.newMessage();
            duplicates[i].set(messages[i].span(), 0, messages[i].count(), messages[i].lane);
        }
        return duplicates;
    }

    /** Gives the messages to the queue, and so frees this object for the next group. */
    private MessageQueue.Started handOver(boolean awaitsAtOnce) {
        BitSet overwritten = OverwrittenSends.among(messages, size);
        Arena copies = null;
        if (overwritten != null) {
            copies = Arena.ofShared();
            sendFromCopies(overwritten, copies);
        }
        Message[] started = messages;
        int count = size;
        messages = pipes.queue.takeSpare();
        size = 0;
        recycle();
        return pipes.queue.start(started, count, copies, awaitsAtOnce);
    }

    /** A group that is refused is used up, so closing does not report it again. */
    @OutOfLine
    private void checkSpans(String call, boolean inBackground) {
        try {
            for (int i = 0; i < size; i++) {
                messages[i].span().checkUsable(call, "a span", team.health);
                if (inBackground) {
                    Operands.checkNotConfined(call, "a span", team.health, messages[i].span());
                }
            }
            if (!isOnHost && inBackground) {
                throw new UnsupportedOperationException(
                        Errors.at(call, team.health)
                                + "the spans are in device memory; use team.on(stream).exchange(), whose run() returns at once");
            } else if (!isOnHost) {
                device.prepare();
            }
        } catch (RuntimeException e) {
            recycle();
            throw e;
        }
    }

    private void carryOutFromCopies(BitSet overwritten) {
        try (Arena arena = Arena.ofConfined()) {
            sendFromCopies(overwritten, arena);
            carryOut(pipes.monitors);
        }
    }

    /** Copies those sends' data, so that they send what their spans held when the group started. */
    private void sendFromCopies(BitSet overwritten, Arena arena) {
        AbstractSpan<?>[] copies = overwritten.stream()
                .mapToObj(send -> copyOf(messages[send].span(), arena))
                .toArray(AbstractSpan<?>[]::new);
        for (int i = 0, send = overwritten.nextSetBit(0); send >= 0; send = overwritten.nextSetBit(send + 1)) {
            messages[send].set(copies[i++], 0, messages[send].count(), messages[send].lane);
        }
    }

    private static <T> AbstractSpan<T> copyOf(AbstractSpan<T> source, Arena arena) {
        Span<T> copy = LocalSpan.of(source.type, arena.allocate(source.length << source.shift));
        copy.copyFrom(source);
        return (AbstractSpan<T>) copy;
    }

    /** Runs a group whose spans have been checked, and reports it to those monitors. */
    @OutOfLine
    void carryOut(@Nullable Monitors monitors) {
        long start = monitors == null ? 0 : System.nanoTime();
        try {
            if (isOnHost) {
                schedule.complete(messages, size, waiter);
            } else {
                device.run(messages, size, waiter);
            }
        } catch (RuntimeException | Error e) {
            throw team.health.failBecauseOf(e); // a message stopped halfway blocks its pipe for good
        }
        if (monitors != null) {
            report(monitors, messages, size, start);
        }
        recycle();
    }

    @OutOfLine
    private void recycle() {
        for (int i = 0; i < size; i++) {
            if (messages[i].span instanceof LocalSpan) {
                messages[i].span = null; // or a spare group would keep the user's array alive
            }
        }
        if (messages.length > Message.MAX_KEPT) {
            messages = Message.NONE;
        }
        if (note != null) {
            pipes.unrun.remove(note);
            note = null;
        }
        size = 0;
        isOnHost = true;
        hasRun = true;
        if (pipes.spare != this) {
            pipes.offerAsSpare(this);
        }
    }

    /** The messages ran together, so the first is given the group's time. */
    private void report(Monitors monitors, Message[] messages, int size, long start) {
        for (int i = 0; i < size; i++) {
            Message message = messages[i];
            monitors.report(
                    message.isSend() ? "send" : "recv",
                    i == 0 ? start : System.nanoTime(),
                    team.worldPe(message.peer()),
                    message.count() << message.span().shift,
                    message.span().space());
        }
    }
}
