package org.oshmem.runtime.message;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.oshmem.MessageGroup;
import org.oshmem.Span;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.LocalSpan;
import org.oshmem.runtime.monitor.Monitors;
import org.oshmem.spi.Waiter;

/** A group of sends and receives that make progress together, so that their order cannot deadlock. */
public final class MessageBatch implements MessageGroup {
    final Thread owner = Thread.currentThread();
    DeviceMessages device;
    boolean hasRun;

    private final Messages pipes;
    private final TeamCore team;
    private final Waiter waiter;
    private Message[] messages = {};
    private int size;
    private boolean isOnHost = true;

    MessageBatch(Messages pipes, Function<Supplier<String>, Waiter> waiters, DeviceMessages device) {
        this.pipes = pipes;
        this.team = pipes.team;
        this.device = device;
        this.waiter = waiters.apply(this::describe);
    }

    @Override
    public MessageGroup send(Span<?> source, int pe) {
        AbstractSpan<?> span = checked("send", (AbstractSpan<?>) source, pe);
        add(span, 0, span.length, pe, true);
        return this;
    }

    @Override
    public MessageGroup recv(Span<?> dest, int pe) {
        AbstractSpan<?> span = checked("recv", (AbstractSpan<?>) dest, pe);
        span.checkWritable("recv", team.health);
        add(span, 0, span.length, pe, false);
        return this;
    }

    private AbstractSpan<?> checked(String call, AbstractSpan<?> span, int pe) {
        checkUnused(call);
        span.checkUsable(call, "the span", team.health);
        team.checkMember(call, "the peer", pe);
        if (size > 0 && span.isOnHost != isOnHost) {
            throw new IllegalArgumentException(Errors.at(call, team.health) + "the span is in " + span.space()
                    + " memory, unlike the group's first; a group must be all in one");
        }
        return span;
    }

    private void checkUnused(String call) {
        if (hasRun) {
            throw new IllegalStateException(
                    Errors.at(call, team.health) + "this group has run; start another with exchange()");
        }
    }

    /** Such as "exchange().send(long[8]#1, 3)", with the first few messages that have not ended. */
    private String describe() {
        return Stream.of(messages)
                .limit(size)
                .filter(message -> !message.done)
                .limit(3)
                .map(message -> (message.isSend() ? ".send(" : ".recv(") + message.span + ", " + message.peer() + ")")
                .collect(joining("", "exchange()", ""));
    }

    /** Adds a message whose arguments have been checked. */
    void add(AbstractSpan<?> span, long index, long count, int peer, boolean sends) {
        if (size == messages.length) {
            messages = Arrays.copyOf(messages, 2 * size + 2);
            for (int i = size; i < messages.length; i++) {
                messages[i] = pipes.newMessage();
            }
        }
        isOnHost = span.isOnHost;
        messages[size++].set(span, index, count, 2 * peer + (sends ? 0 : 1));
    }

    @Override
    public void run() {
        checkUnused("run");
        team.checkOpen("run");
        for (int i = 0; i < size; i++) {
            requireNonNull(messages[i].span).checkUsable("run", "a span", team.health);
        }
        Monitors monitors = pipes.monitors;
        long start = monitors == null ? 0 : System.nanoTime();
        try {
            if (isOnHost) {
                complete();
            } else {
                device.run(messages, size, waiter);
            }
        } catch (RuntimeException | Error e) {
            throw team.health.failBecauseOf(e); // a message stopped halfway blocks its pipe for good
        }
        if (monitors != null) {
            report(monitors, start);
        }
        for (int i = 0; i < size; i++) {
            if (messages[i].span instanceof LocalSpan) {
                messages[i].span = null; // or a spare group would keep the user's array alive
            }
        }
        size = 0;
        isOnHost = true;
        hasRun = true;
        if (pipes.spare != this) {
            pipes.spare = this;
        }
    }

    /** The messages ran together, so the first is given the group's time. */
    private void report(Monitors monitors, long start) {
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

    private void complete() {
        for (int i = 0; i < size; i++) {
            messages[i].takeTicket();
        }
        long state = Waiter.START;
        for (int first = 0; first < size; ) {
            boolean advanced = false;
            for (int i = first; i < size; i++) {
                advanced |= messages[i].advance();
            }
            while (first < size && messages[first].done) {
                first++;
            }
            state = advanced ? Waiter.START : waiter.idle(state, messages[first].awaited());
        }
    }
}
