package org.oshmem.runtime.relay;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/**
 * Moves the chunks of large messages: from the GPU to an outbox, over the network to the receiver's inbox, and on to its
 * GPU. The three steps of different chunks overlap.
 *
 * <p>All peers share the boxes. An inbox is granted only to a sender whose data are ready, and an outbox is filled only
 * for a granted inbox. So no box ever waits for a program, and they cannot deadlock.
 */
final class Chunks {
    private static final int INBOXES = 8;
    private static final int OUTBOXES = 4;
    private static final long FLAGS_BYTES = (long) INBOXES * Segments.FLAG_SPACING;

    /** Tells the sender where a chunk is to go. */
    interface Granter {
        void grant(int inbox, long flag);
    }

    private record Incoming(long dest, long bytes, Granter granter, Runnable then) {}

    private record Granted(Incoming chunk, int inbox, long flag) {}

    private record Outgoing(long source, long bytes, int pe, int inbox, long flag, Runnable then) {}

    /** The size of a chunk, but for a message's last. */
    final long bytes;

    private final Spml spml;
    private final Region region;
    private final Copier copier;
    private final Deque<Integer> freeInboxes = new ArrayDeque<>();
    private final Deque<Integer> freeOutboxes = new ArrayDeque<>();
    private final Deque<Incoming> ungranted = new ArrayDeque<>();
    private final List<Granted> granted = new ArrayList<>();
    private final Deque<Outgoing> unsent = new ArrayDeque<>();
    private long grants;

    /** It uses the first {@link #regionBytes} of the region. */
    Chunks(Spml spml, Region region, long bytes, Copier copier) {
        this.spml = spml;
        this.region = region;
        this.bytes = bytes;
        this.copier = copier;
        IntStream.range(0, INBOXES).forEach(freeInboxes::add);
        IntStream.range(INBOXES, INBOXES + OUTBOXES).forEach(freeOutboxes::add);
    }

    static long regionBytes(long chunkBytes) {
        return FLAGS_BYTES + (INBOXES + OUTBOXES) * chunkBytes;
    }

    private static long flagOf(int inbox) {
        return (long) inbox * Segments.FLAG_SPACING;
    }

    private long dataOf(int box) {
        return FLAGS_BYTES + box * bytes;
    }

    /** Chunks are granted in the order of these calls. {@code then} runs once this one is on the GPU. */
    void receive(long dest, long chunkBytes, Granter granter, Runnable then) {
        ungranted.add(new Incoming(dest, chunkBytes, granter, then));
    }

    /** Chunks are sent in the order of these calls. {@code then} runs once this one is on its way. */
    void send(long source, long chunkBytes, int pe, int inbox, long flag, Runnable then) {
        unsent.add(new Outgoing(source, chunkBytes, pe, inbox, flag, then));
    }

    /** Returns whether any chunk took a step. */
    boolean advance() {
        boolean worked = !granted.isEmpty() && granted.removeIf(this::unloadIfArrived);
        for (; !ungranted.isEmpty() && !freeInboxes.isEmpty(); worked = true) {
            Granted next = new Granted(ungranted.remove(), freeInboxes.remove(), ++grants);
            granted.add(next);
            next.chunk().granter().grant(next.inbox(), next.flag());
        }
        for (; !unsent.isEmpty() && !freeOutboxes.isEmpty(); worked = true) {
            load(unsent.remove(), freeOutboxes.remove());
        }
        return worked;
    }

    private void load(Outgoing chunk, int outbox) {
        copier.copy(region.address() + dataOf(outbox), chunk.source(), chunk.bytes(), () -> {
            int inbox = chunk.inbox();
            spml.post(
                    region,
                    dataOf(inbox),
                    region,
                    dataOf(outbox),
                    chunk.bytes(),
                    flagOf(inbox),
                    chunk.flag(),
                    chunk.pe());
            freeOutboxes.add(outbox);
            chunk.then().run();
        });
    }

    private boolean unloadIfArrived(Granted awaited) {
        // Pairs with the flag of the post in load, which follows the data.
        if (Segments.getAcquire(region.segment(), flagOf(awaited.inbox())) != awaited.flag()) {
            return false;
        }
        Incoming chunk = awaited.chunk();
        copier.copy(chunk.dest(), region.address() + dataOf(awaited.inbox()), chunk.bytes(), () -> {
            freeInboxes.add(awaited.inbox());
            chunk.then().run();
        });
        return true;
    }
}
