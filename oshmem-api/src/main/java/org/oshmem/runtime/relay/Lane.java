package org.oshmem.runtime.relay;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.oshmem.runtime.health.Health;

/**
 * The messages of one channel between this PE and one other, which match in order. A small one is sent at once. Of a
 * large one the sender sends only an offer, and then the chunks that the receiver asks for.
 */
final class Lane {
    /** A PE can send this many messages ahead of their receives. A limit bounds what the receiver keeps on the Java heap. */
    private static final int WINDOW = 4096;

    /** The receiver says how many it has matched only after so many, so the sender's count lags by up to this. */
    private static final int MATCHES_PER_REPORT = 1024;

    /** What all lanes of a relay share. */
    record Tools(Health health, Rings rings, Chunks chunks, Copier copier) {}

    private static final class Send {
        final long address;
        final Shape shape;
        final long start;
        final Runnable then;
        long grantedBytes;

        Send(long address, Shape shape, long start, Runnable then) {
            this.address = address;
            this.shape = shape;
            this.start = start;
            this.then = then;
        }
    }

    /** A message whose header has arrived. */
    final class Arrival {
        final Shape shape;
        private final Frame header;

        private Arrival(Frame header) {
            this.header = header;
            this.shape = Shape.of(header.first(), header.second());
        }

        /**
         * Fetches the message, and runs {@code then} once it is in place. The job fails if it has another shape.
         *
         * @param mappedSource where this PE maps the array that the sender's {@code start} refers to, or 0
         */
        void receive(long dest, Shape expected, long mappedSource, Runnable then) {
            if (!shape.equals(expected)) {
                throw tools.health().fail(pe, describeMismatch(shape, expected));
            }
            if (header.kind() == Frame.Kind.EAGER) {
                tools.copier().write(dest, header.data(), then);
            } else if (mappedSource != 0) {
                Frame taken = new Frame(Frame.Kind.TAKEN, channel, 0, 0, 0);
                tools.copier()
                        .copy(
                                dest,
                                mappedSource + header.third(),
                                shape.bytes(),
                                () -> tools.rings().send(pe, taken, then));
            } else {
                askForChunks(dest, shape.bytes(), then);
            }
        }
    }

    final int pe;
    private final long channel;
    private final Tools tools;
    private final Deque<Send> unannounced = new ArrayDeque<>();
    private final Deque<Send> offered = new ArrayDeque<>();
    private final Deque<Frame> unexpected = new ArrayDeque<>();
    private final Deque<Consumer<Arrival>> receivers = new ArrayDeque<>();
    private long announced;
    private long matchedThere;
    private long matchedHere;

    Lane(long channel, int pe, Tools tools) {
        this.channel = channel;
        this.pe = pe;
        this.tools = tools;
    }

    /**
     * Sends a message, and runs {@code then} once its memory may be reused.
     *
     * @param start where it lies in an array that the receiver may map, in bytes
     */
    void send(long address, Shape shape, long start, Runnable then) {
        unannounced.add(new Send(address, shape, start, then));
        announce();
    }

    /** Hands the next message that is not spoken for to {@code receiver}, as soon as its header has arrived. */
    void expect(Consumer<Arrival> receiver) {
        receivers.add(receiver);
        match();
    }

    /** Whether some message cannot go on until the peer's stream gets to its end of it. */
    boolean waitsForPeer() {
        return !receivers.isEmpty() || !offered.isEmpty() || !unannounced.isEmpty();
    }

    void hear(Frame frame) {
        switch (frame.kind()) {
            case EAGER, OFFER -> {
                unexpected.add(frame);
                match();
            }
            case GRANT -> sendChunk((int) frame.first(), frame.second());
            case TAKEN -> offered.remove().then.run();
            case MATCHED -> {
                matchedThere = frame.first();
                announce();
            }
        }
    }

    /** Both kinds of header wait their turn in the copier, which keeps them in order. */
    private void announce() {
        for (; !unannounced.isEmpty() && announced - matchedThere < WINDOW + MATCHES_PER_REPORT; announced++) {
            Send send = unannounced.remove();
            long shape = send.shape.toWord();
            if (send.shape.bytes() <= Frame.MAX_DATA_BYTES) {
                tools.copier()
                        .read(
                                send.address,
                                (int) send.shape.bytes(),
                                data -> tools.rings()
                                        .send(
                                                pe,
                                                new Frame(
                                                        Frame.Kind.EAGER,
                                                        channel,
                                                        shape,
                                                        send.shape.signature(),
                                                        0,
                                                        data),
                                                send.then));
            } else {
                offered.add(send);
                tools.copier()
                        .afterEarlierCopies(() -> tools.rings()
                                .send(
                                        pe,
                                        new Frame(
                                                Frame.Kind.OFFER, channel, shape, send.shape.signature(), send.start)));
            }
        }
    }

    private void match() {
        while (!receivers.isEmpty() && !unexpected.isEmpty()) {
            if (++matchedHere % MATCHES_PER_REPORT == 0) {
                tools.rings().send(pe, new Frame(Frame.Kind.MATCHED, channel, matchedHere, 0, 0));
            }
            receivers.remove().accept(new Arrival(unexpected.remove()));
        }
    }

    private String describeMismatch(Shape sent, Shape expected) {
        int me = tools.health().myPe();
        return sent.signature() == 0 && expected.signature() == 0
                ? "a message's sizes differ: PE " + pe + " sent " + sent + ", but PE " + me + " receives " + expected
                : "collective calls differ: streams or graphs of PE " + me + " and PE " + pe
                        + " made different calls on a team";
    }

    private void askForChunks(long dest, long bytes, Runnable then) {
        Chunks chunks = tools.chunks();
        Countdown arrived = new Countdown(Math.ceilDiv(bytes, chunks.bytes), then);
        Chunks.Granter granter =
                (inbox, flag) -> tools.rings().send(pe, new Frame(Frame.Kind.GRANT, channel, inbox, flag, 0));
        for (long at = 0; at < bytes; at += chunks.bytes) {
            chunks.receive(dest + at, Math.min(chunks.bytes, bytes - at), granter, arrived);
        }
    }

    private void sendChunk(int inbox, long flag) {
        Send send = offered.getFirst();
        long at = send.grantedBytes;
        long bytes = Math.min(tools.chunks().bytes, send.shape.bytes() - at);
        send.grantedBytes += bytes;
        Runnable then = send.grantedBytes == send.shape.bytes() ? offered.remove().then : () -> {};
        tools.chunks().send(send.address + at, bytes, pe, inbox, flag, then);
    }
}
