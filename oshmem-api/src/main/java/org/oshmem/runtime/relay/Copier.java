package org.oshmem.runtime.relay;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Segments;

/**
 * Makes the relay's copies to and from the GPU, on a stream of its own. Each call names what is to run once its copy is
 * complete, and those run in the order of the calls.
 */
final class Copier {
    /** The most copies in flight. Each has a buffer, for data that come from or go to the Java heap. */
    private static final int BUFFERS = 64;

    private static final int BUFFER_BYTES = Frame.MAX_DATA_BYTES;
    static final long PINNED_BYTES = Segments.FLAG_SPACING + (long) BUFFERS * BUFFER_BYTES;

    /** Both parts get the copy's buffer. */
    private record Copy(Consumer<MemorySegment> start, Consumer<MemorySegment> finish) {}

    private final Gpu.Stream stream;

    /** The number of copies that the stream has completed, and then the buffers. */
    private final MemorySegment pinned;

    private final Deque<Copy> waiting = new ArrayDeque<>();
    private final Deque<Copy> running = new ArrayDeque<>();
    private long finished;

    Copier(Gpu.Stream stream, MemorySegment pinned) {
        this.stream = stream;
        this.pinned = pinned;
    }

    /** Either address may be of pinned host memory. */
    void copy(long dest, long source, long bytes, Runnable then) {
        waiting.add(new Copy(_ -> stream.copy(dest, source, bytes), _ -> then.run()));
    }

    void read(long source, int bytes, Consumer<byte[]> then) {
        byte[] data = new byte[bytes];
        int done = 0;
        do {
            int at = done;
            int piece = Math.min(BUFFER_BYTES, bytes - at);
            waiting.add(new Copy(buffer -> stream.copy(buffer.address(), source + at, piece), buffer -> {
                MemorySegment.copy(buffer, JAVA_BYTE, 0, data, at, piece);
                if (at + piece == bytes) {
                    then.accept(data);
                }
            }));
            done += piece;
        } while (done < bytes);
    }

    void write(long dest, byte[] data, Runnable then) {
        for (int done = 0; done < data.length; done += BUFFER_BYTES) {
            int at = done;
            int piece = Math.min(BUFFER_BYTES, data.length - at);
            waiting.add(new Copy(
                    buffer -> {
                        MemorySegment.copy(data, at, buffer, JAVA_BYTE, 0, piece);
                        stream.copy(dest + at, buffer.address(), piece);
                    },
                    _ -> {}));
        }
        afterEarlierCopies(then);
    }

    void afterEarlierCopies(Runnable then) {
        if (waiting.isEmpty() && running.isEmpty()) {
            then.run();
        } else {
            waiting.add(new Copy(_ -> {}, _ -> then.run()));
        }
    }

    private MemorySegment buffer(long number) {
        return pinned.asSlice(Segments.FLAG_SPACING + number % BUFFERS * BUFFER_BYTES, BUFFER_BYTES);
    }

    /** Returns whether it started or finished a copy. */
    boolean advance() {
        long completed = Segments.getAcquire(pinned, 0); // pairs with the stream's write below
        boolean finishes = finished < completed;
        while (finished < completed) {
            running.remove().finish().accept(buffer(finished++));
        }
        boolean starts = !waiting.isEmpty() && running.size() < BUFFERS;
        while (!waiting.isEmpty() && running.size() < BUFFERS) {
            Copy next = waiting.remove();
            next.start().accept(buffer(finished + running.size()));
            running.add(next);
        }
        if (starts) {
            stream.writeWord(pinned.address(), finished + running.size());
        }
        return finishes || starts;
    }
}
