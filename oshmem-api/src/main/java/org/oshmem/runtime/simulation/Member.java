package org.oshmem.runtime.simulation;

import java.lang.foreign.MemorySegment;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;
import org.oshmem.spi.Words;

/** One simulated PE: its clock, its messages, and its waits. */
final class Member implements Waiter {
    /** A blocking put of up to this size is copied, so its sender need not wait until it has left. */
    private static final long MAX_BUFFERED_BYTES = 8 << 10;

    // What it waits for, if not the word at an address.
    private static final long ANY_WORD = 0;
    private static final long NO_WORD = -1;

    final int pe;
    final Scheduler.Fiber fiber;

    /** The messages that it has sent to other hosts, requests included. */
    long messages;

    private final Machine machine;
    private final Scheduler scheduler;
    private long awaited = NO_WORD;

    /** Whether it has read another host's memory since it last waited. Nothing would wake it from such polling. */
    private boolean hasPolled;

    // Its operations that are not yet complete, and when the last of the others was.
    private int incomplete;
    private double completedAt;
    private boolean isInQuiet;

    Member(Machine machine, int pe) {
        this.machine = machine;
        this.scheduler = machine.scheduler;
        this.pe = pe;
        this.fiber = scheduler.fiber(pe);
    }

    boolean isBeside(int other) {
        return machine.layout.hostOf(other) == machine.layout.hostOf(pe);
    }

    void work(long bytes) {
        fiber.clock += machine.memory.nanosFor(bytes);
    }

    /** Sends so many bytes to a member. {@code effect} runs when they are there, and may change the word at that address. */
    void write(int to, long bytes, boolean blocks, long address, Runnable effect) {
        Model.Level level = machine.links.between(pe, to);
        if (isBeside(to)) {
            fiber.clock += level.gap() + level.nanosFor(bytes);
            scheduler.catchUp();
            effect.run();
            machine.changed(to, address, fiber.clock + level.latency());
            return;
        }
        begin(level);
        double left = machine.links.send(pe, to, bytes, time -> {
            effect.run();
            machine.changed(to, address, time);
            complete(time + level.latency());
        });
        // A sender is held back while its link is busy, or it could queue any number of messages.
        double ownBytes = blocks && bytes > MAX_BUFFERED_BYTES
                ? 0
                : machine.layout.model().network().nanosFor(bytes);
        fiber.clock = Math.max(fiber.clock, left - ownBytes);
    }

    /** Fetches so many bytes from a member. {@code effect} runs when the request is there, and may change that word. */
    void read(int from, long bytes, boolean blocks, long address, Runnable effect) {
        Model.Level level = machine.links.between(pe, from);
        if (isBeside(from)) {
            write(from, bytes, blocks, address, effect);
            return;
        }
        begin(level);
        boolean[] hasCome = {false};
        double _ = machine.links.send(pe, from, 0, time -> {
            effect.run();
            machine.changed(from, address, time);
            double _ = machine.links.send(from, pe, bytes, back -> {
                hasCome[0] = true;
                complete(back);
                if (blocks) {
                    scheduler.wake(fiber, back);
                }
            });
        });
        while (blocks && !hasCome[0]) {
            scheduler.block();
        }
        hasPolled = true;
    }

    private void begin(Model.Level level) {
        fiber.clock += level.gap();
        scheduler.catchUp();
        messages++;
        incomplete++;
    }

    private void complete(double time) {
        completedAt = Math.max(completedAt, time);
        if (--incomplete == 0 && isInQuiet) {
            scheduler.wake(fiber, completedAt);
        }
    }

    void quiet() {
        isInQuiet = true;
        while (incomplete > 0) {
            scheduler.block();
        }
        isInQuiet = false;
        fiber.clock = Math.max(fiber.clock, completedAt);
    }

    boolean mayWaitFor(long address) {
        return awaited == ANY_WORD || awaited == address;
    }

    @Override
    public long idle(long state, int member) {
        if (!hasPolled) {
            await(ANY_WORD);
        }
        hasPolled = false;
        return state + 1;
    }

    @Override
    public void awaitEqual(Words words, int index, long value, int member) {
        awaitEqual(words.segment(), (long) index * Long.BYTES, value, member);
    }

    @Override
    public void awaitEqual(MemorySegment memory, long offset, long value, int member) {
        while (Segments.getAcquire(memory, offset) != value) {
            await(memory.address() + offset);
        }
        fiber.clock += machine.memory.gap();
    }

    @Override
    public void awaitAtLeast(MemorySegment memory, long offset, long value, int member) {
        while (Segments.getAcquire(memory, offset) < value) {
            await(memory.address() + offset);
        }
        fiber.clock += machine.memory.gap();
    }

    private void await(long address) {
        awaited = address;
        scheduler.block();
        awaited = NO_WORD;
    }
}
