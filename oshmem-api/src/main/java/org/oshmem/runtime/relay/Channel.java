package org.oshmem.runtime.relay;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuTeam;
import org.oshmem.spi.Segments;

/**
 * One sequence of a team's tasks, whose messages match only each other. Streams must run them one at a time.
 *
 * <p>A stream writes a task's number to a word in pinned memory, and later waits on a second word, which it then clears.
 * It writes the same values each time, so a graph can replay it.
 */
public final class Channel implements GpuTeam.Resource {
    private static final long REQUEST = 0;
    private static final long DONE = Segments.FLAG_SPACING;
    static final long PINNED_BYTES = 2 * Segments.FLAG_SPACING;

    final long id;
    final MemorySegment words;
    private final Runnable wake;
    private final Consumer<Channel> onClose;

    /** By number: tasks that have yet to run, and under negative numbers those of graphs. */
    private final Map<Long, Task> tasks = new ConcurrentHashMap<>();

    /** Nothing says when a graph has run for the last time, so its tasks are kept. Equal ones share a number. */
    private final Map<Task, Long> captured = new HashMap<>();

    private long numbers;

    Channel(long id, MemorySegment words, Runnable wake, Consumer<Channel> onClose) {
        this.id = id;
        this.words = words;
        this.wake = wake;
        this.onClose = onClose;
    }

    /** Enqueues the start of a task. What the stream does before {@link #await} runs beside it. */
    public void start(Gpu.Stream stream, Task task) {
        long number = stream.isCapturing() ? captured.computeIfAbsent(task, _ -> -nextNumber()) : nextNumber();
        tasks.put(number, task);
        stream.writeWord(words.address() + REQUEST, number);
        wake.run();
    }

    private long nextNumber() {
        return ++numbers;
    }

    /** Enqueues a wait for the end of the task. */
    public void await(Gpu.Stream stream) {
        stream.takeWord(words.address() + DONE);
    }

    /** Returns the task that a stream has just got to, if any. */
    @Nullable
    Task poll() {
        long number =
                Segments.getAcquire(words, REQUEST); // pairs with the stream's write, which follows its earlier work
        if (number == 0) {
            return null;
        }
        Segments.setRelease(words, REQUEST, 0); // publishes nothing; finish orders it before the next request
        return requireNonNull(number < 0 ? tasks.get(number) : tasks.remove(number));
    }

    /** Lets the stream go on. */
    void finish() {
        Segments.setRelease(words, DONE, 1); // pairs with the stream's wait
    }

    /** Whether the stream has taken the last {@link #finish}. */
    boolean isTaken() {
        return Segments.getAcquire(words, DONE) == 0; // publishes nothing; pairs with the stream's clearing
    }

    /** No stream may use it any more. */
    @Override
    public void close() {
        onClose.accept(this);
    }
}
