package org.oshmem.runtime.relay;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.List;
import org.oshmem.runtime.health.Health;

/**
 * One run of a {@link Task.Alltoallv}. It reads the counts from the GPU and sends each block as a message. The headers of
 * those tell the receivers their counts, so a PE knows where the blocks go once all its headers have arrived.
 */
final class VariableBlocks {
    private final Task.Alltoallv task;
    private final List<Lane> lanes;
    private final Health health;
    private final Copier copier;
    private final Lane.Arrival[] arrivals;
    private final Countdown unfinished;

    /** {@code lanes} has one for each member. */
    VariableBlocks(Task.Alltoallv task, List<Lane> lanes, Lane.Tools tools, Runnable then) {
        this.task = task;
        this.lanes = lanes;
        this.health = tools.health();
        this.copier = tools.copier();
        this.arrivals = new Lane.Arrival[lanes.size()];
        this.unfinished = new Countdown(2L * lanes.size() + 1, then); // each send and receive, and the counts
    }

    void start() {
        copier.read(task.sendCounts(), lanes.size() * Long.BYTES, counts -> send(asWords(counts)));
        Countdown unheard = new Countdown(lanes.size(), this::receive);
        for (int member = 0; member < lanes.size(); member++) {
            int sender = member;
            lanes.get(member).expect(arrival -> {
                arrivals[sender] = arrival;
                unheard.run();
            });
        }
    }

    private static LongBuffer asWords(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).asLongBuffer();
    }

    private void send(LongBuffer counts) {
        long length = task.source().length();
        long sent = 0;
        for (Lane lane : lanes) {
            long count = counts.get();
            if (count < 0 || count > length - sent) {
                throw health.fail(
                        health.myPe(),
                        "alltoallv: the sendCounts of PE " + health.myPe()
                                + " are negative, or add up to more than the " + length + " elements of source");
            }
            long start = sent * task.type().bytes();
            lane.send(
                    task.source().address() + start,
                    new Shape(task.type(), count, false, task.signature()),
                    start,
                    unfinished);
            sent += count;
        }
    }

    private void receive() {
        byte[] countBytes = new byte[lanes.size() * Long.BYTES];
        LongBuffer counts = asWords(countBytes);
        long total = 0;
        for (Lane.Arrival arrival : arrivals) {
            counts.put(arrival.shape.count());
            total += arrival.shape.count();
        }
        if (total > task.dest().length()) {
            throw health.fail(
                    health.myPe(),
                    "alltoallv: on PE " + health.myPe() + ", dest needs a length of " + total + ", but has "
                            + task.dest().length());
        }
        long dest = task.dest().address();
        for (int member = 0; member < arrivals.length; member++) {
            Shape shape = new Shape(task.type(), counts.get(member), false, task.signature());
            arrivals[member].receive(dest, shape, task.members().get(member).mappedSource(), unfinished);
            dest += shape.bytes();
        }
        copier.write(task.recvCounts(), countBytes, unfinished);
    }
}
