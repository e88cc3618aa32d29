package org.oshmem.runtime;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.oshmem.ShmemException;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/**
 * Spreads failures for a bootstrap that cannot. A PE that fails writes the reason into every other's memory, where a
 * thread looks for it. That thread also watches the next process on this host; transports watch the other hosts.
 */
final class FailureRelay {
    private static final long PERIOD_NANOS = 20_000_000;
    private static final int MAX_REASON_BYTES = 2000;

    // The notice is a hash of what follows it, since two PEs may write at once.
    private static final long NOTICE = 0;
    private static final long PROCESS = 8;
    private static final long FINISHED = 16;
    private static final long RECORD = 24;

    private final Health health;
    private final SymmetricRegion region;
    private final Spml spml;
    private final int nPes;
    private final int neighbour;
    private final Thread thread;
    private int tornLooks;
    private boolean done;

    /** Inside a collective call on the world. */
    FailureRelay(Health health, Fabric fabric, RuntimeTeam world) {
        this.health = health;
        this.region = fabric.createRegion(world.control(), Heap.PAGE);
        this.spml = world.spml;
        this.nPes = world.nPes();
        this.neighbour = IntStream.range(1, nPes)
                .map(step -> (health.myPe() + step) % nPes)
                .filter(pe -> region.peers[pe] != null)
                .findFirst()
                .orElse(-1);
        region.segment().set(JAVA_LONG, PROCESS, ProcessHandle.current().pid());
        world.control().barrier();
        this.thread = new LibraryThread("oshmem-failure-relay-" + health.myPe(), () -> {
            while (look()) {
                LockSupport.parkNanos(PERIOD_NANOS);
            }
        });
        thread.start();
        health.onFailure(() -> LockSupport.unpark(thread));
    }

    private synchronized boolean look() {
        if (!done && !readNotice()) {
            watchNeighbour();
            spreadOwnFailure();
        }
        return !done;
    }

    private boolean readNotice() {
        MemorySegment mine = region.segment();
        long notice = Segments.getAcquire(mine, NOTICE); // pairs with the flag of the sender's post
        if (notice == 0) {
            return false;
        }
        int length = Math.clamp(mine.get(JAVA_INT, RECORD + Integer.BYTES), 0, MAX_REASON_BYTES);
        byte[] record = mine.asSlice(RECORD, Long.BYTES + length).toArray(JAVA_BYTE);
        if (noticeOf(record) == notice) {
            health.failQuietly(mine.get(JAVA_INT, RECORD), new String(record, Long.BYTES, length, UTF_8));
        } else if (++tornLooks < 5) {
            return false;
        } else {
            int culprit = Math.clamp(mine.get(JAVA_INT, RECORD), 0, nPes - 1);
            health.failQuietly(culprit, "PE " + culprit + " and another failed at the same time");
        }
        done = true;
        return true;
    }

    private static long noticeOf(byte[] record) {
        return (long) Arrays.hashCode(record) << 1 | 1;
    }

    private void watchNeighbour() {
        MemorySegment theirs = neighbour < 0 ? null : region.peers[neighbour];
        // In this order: a process that has ended in good order has said so before, and one that failed has told us.
        if (theirs != null
                && !isRunning(theirs.get(JAVA_LONG, PROCESS))
                && Segments.getAcquire(theirs, FINISHED) == 0
                && !readNotice()) {
            health.failQuietly(neighbour, "the process of PE " + neighbour + " ended before it closed");
        }
    }

    /** {@link ProcessHandle} takes one that its parent has not yet reaped to be alive. */
    private static boolean isRunning(long pid) {
        Path process = Path.of("/proc", Long.toString(pid));
        try {
            String status = Files.readString(process.resolve("stat"), StandardCharsets.ISO_8859_1);
            return !status.startsWith(") Z", status.lastIndexOf(')'));
        } catch (IOException _) {
            return Files.exists(process);
        }
    }

    private void spreadOwnFailure() {
        Failure failure = health.failure();
        if (failure == null || done) {
            return;
        }
        done = true;
        byte[] reason = failure.reason().getBytes(UTF_8);
        int length = Math.min(reason.length, MAX_REASON_BYTES);
        byte[] record = ByteBuffer.allocate(Long.BYTES + length)
                .order(ByteOrder.nativeOrder())
                .putInt(failure.culprit())
                .putInt(length)
                .put(reason, 0, length)
                .array();
        for (int pe = 0; pe < nPes; pe++) {
            try {
                if (pe != health.myPe()) {
                    spml.post(
                            region,
                            RECORD,
                            Memory.of(MemorySegment.ofArray(record)),
                            0,
                            record.length,
                            NOTICE,
                            noticeOf(record),
                            pe);
                }
            } catch (ShmemException _) {
                // That PE is out of reach, and finds so for itself.
            }
        }
    }

    /** Before the transports close. */
    synchronized void close() {
        spreadOwnFailure();
        done = true;
        Segments.setRelease(region.segment(), FINISHED, 1); // publishes nothing; the neighbour only tests it
        LockSupport.unpark(thread);
    }
}
