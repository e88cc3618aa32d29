package org.oshmem.runtime.relay;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/**
 * Passes frames between the relays, in order for each pair. The receiver holds a ring for each sender, which all channels
 * share. It empties the rings whether or not it has a use for the frames yet, so no channel holds up another.
 */
final class Rings {
    private static final int SLOTS = 16;
    private static final List<Frame.Kind> KINDS = List.of(Frame.Kind.values());

    // The offsets in a slot. Its flag is the number of its frame, from 1.
    private static final long KIND = 8;
    private static final long LENGTH = 12;
    private static final long CHANNEL = 16;
    private static final long FIRST = 24;
    private static final long SECOND = 32;
    private static final long THIRD = 40;
    private static final long DATA = 64;
    private static final long SLOT_BYTES = DATA + Frame.MAX_DATA_BYTES;

    /** Before the slots lies a word in which the peer says how many of this PE's frames it has read. */
    private static final long RING_BYTES = Segments.FLAG_SPACING + SLOTS * SLOT_BYTES;

    private record Unsent(Frame frame, Runnable then) {}

    private final Spml spml;
    private final Region region;
    private final long offset;
    private final int myPe;
    private final MemorySegment memory;
    private final MemorySegment outgoing = Arena.ofAuto().allocate(SLOT_BYTES, Long.BYTES);
    private final Memory outgoingMemory = Memory.of(outgoing);
    private final long[] sent;
    private final long[] read;

    /** By PE: the frames for which its ring has no room yet. */
    private final Map<Integer, Deque<Unsent>> backlogs = new HashMap<>();

    /** It uses {@link #bytes} of the region, from {@code offset} on. */
    Rings(Spml spml, Region region, long offset, int myPe, int nPes) {
        this.spml = spml;
        this.region = region;
        this.offset = offset;
        this.myPe = myPe;
        this.memory = region.segment();
        this.sent = new long[nPes];
        this.read = new long[nPes];
    }

    static long bytes(int nPes) {
        return nPes * RING_BYTES;
    }

    private long ring(int sender) {
        return offset + sender * RING_BYTES;
    }

    private long slot(int sender, long number) {
        return ring(sender) + Segments.FLAG_SPACING + number % SLOTS * SLOT_BYTES;
    }

    void send(int pe, Frame frame) {
        send(pe, frame, () -> {});
    }

    /** {@code then} runs once the frame is on its way, and must send nothing. */
    void send(int pe, Frame frame, Runnable then) {
        if (hasRoom(pe) && !backlogs.containsKey(pe)) {
            post(pe, frame);
            then.run();
        } else {
            backlogs.computeIfAbsent(pe, _ -> new ArrayDeque<>()).add(new Unsent(frame, then));
        }
    }

    private boolean hasRoom(int pe) {
        return sent[pe] - Segments.getAcquire(memory, ring(pe)) < SLOTS; // pairs with the post in receive
    }

    private void post(int pe, Frame frame) {
        byte[] data = frame.data();
        outgoing.set(JAVA_INT, KIND, KINDS.indexOf(frame.kind()));
        outgoing.set(JAVA_INT, LENGTH, data.length);
        outgoing.set(JAVA_LONG, CHANNEL, frame.channel());
        outgoing.set(JAVA_LONG, FIRST, frame.first());
        outgoing.set(JAVA_LONG, SECOND, frame.second());
        outgoing.set(JAVA_LONG, THIRD, frame.third());
        MemorySegment.copy(data, 0, outgoing, JAVA_BYTE, DATA, data.length);
        long slot = slot(myPe, ++sent[pe]);
        spml.post(region, slot + KIND, outgoingMemory, KIND, DATA - KIND + data.length, slot, sent[pe], pe);
    }

    /** Hands on each frame that has arrived, with its sender, and sends what now fits. Returns whether there was any. */
    boolean advance(ObjIntConsumer<Frame> listener) {
        boolean worked = false;
        for (int pe = 0; pe < read.length; pe++) {
            // Pairs with the flag in post, which follows the frame.
            while (Segments.getAcquire(memory, slot(pe, read[pe] + 1)) == read[pe] + 1) {
                listener.accept(receive(pe), pe);
                worked = true;
            }
        }
        return (!backlogs.isEmpty() && sendBacklogs()) || worked;
    }

    private Frame receive(int pe) {
        long slot = slot(pe, ++read[pe]);
        Frame frame = new Frame(
                KINDS.get(memory.get(JAVA_INT, slot + KIND)),
                memory.get(JAVA_LONG, slot + CHANNEL),
                memory.get(JAVA_LONG, slot + FIRST),
                memory.get(JAVA_LONG, slot + SECOND),
                memory.get(JAVA_LONG, slot + THIRD),
                memory.asSlice(slot + DATA, memory.get(JAVA_INT, slot + LENGTH)).toArray(JAVA_BYTE));
        if (read[pe] % (SLOTS / 2) == 0) {
            spml.post(region, 0, outgoingMemory, 0, 0, ring(myPe), read[pe], pe);
        }
        return frame;
    }

    private boolean sendBacklogs() {
        boolean worked = false;
        for (Map.Entry<Integer, Deque<Unsent>> backlog : backlogs.entrySet()) {
            while (!backlog.getValue().isEmpty() && hasRoom(backlog.getKey())) {
                Unsent next = backlog.getValue().remove();
                post(backlog.getKey(), next.frame());
                next.then().run();
                worked = true;
            }
        }
        backlogs.values().removeIf(Deque::isEmpty);
        return worked;
    }
}
