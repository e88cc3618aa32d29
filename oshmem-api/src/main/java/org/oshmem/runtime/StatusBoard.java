package org.oshmem.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/**
 * Where a member that has waited long says which call it is in, for the others to read. Nothing is written on the fast
 * path, so comparing calls costs a job that runs well nothing.
 */
final class StatusBoard {
    static final int BYTES = 512;

    private static final long VERSION = 0;
    private static final long NUMBER = 8;
    private static final long STAMP = 16;
    private static final long CLOSING = 24;
    private static final long STUCK_WAIT = 32;
    private static final long STUCK_LOOKS = 40;
    private static final long BUSY = 48;
    private static final long TEXT = 56;

    /** A member's call. It stays true once posted: call {@code number} of that member was this one. */
    record Status(long number, long stamp, boolean closing, String text) {}

    /** A member's latest long wait on a word, and how often such waits have looked around. */
    record Stuck(long waitId, long looks) {}

    private final Region region;
    private final MemorySegment mine;
    private final Spml spml;

    /** The board takes the first {@link #BYTES} of the region. */
    StatusBoard(Region region, Spml spml) {
        this.region = region;
        this.mine = region.segment();
        this.spml = spml;
    }

    /** A sequence lock: the version is odd while the fields change. */
    synchronized void post(Status status) {
        if (mine.get(JAVA_LONG, NUMBER) == status.number() && mine.get(JAVA_LONG, STAMP) == status.stamp()) {
            return;
        }
        long version = mine.get(JAVA_LONG, VERSION);
        mine.set(JAVA_LONG, VERSION, version + 1);
        VarHandle.storeStoreFence(); // the odd version before any field; pairs with the second fence in read()
        mine.set(JAVA_LONG, NUMBER, status.number());
        mine.set(JAVA_LONG, STAMP, status.stamp());
        mine.set(JAVA_LONG, CLOSING, status.closing() ? 1 : 0);
        String text = status.text();
        mine.setString(
                TEXT, text.substring(0, Math.min(text.length(), (int) (BYTES - TEXT - 1))), StandardCharsets.US_ASCII);
        Segments.setRelease(mine, VERSION, version + 2); // pairs with the first fence in read()
    }

    /** Null if the member has posted nothing, or is posting now. */
    @Nullable
    Status read(int member) {
        long before = fetch(member, Long.BYTES).get(JAVA_LONG, VERSION);
        VarHandle.acquireFence();
        MemorySegment copy = fetch(member, BYTES);
        VarHandle.acquireFence();
        if (before == 0 || before % 2 != 0 || fetch(member, Long.BYTES).get(JAVA_LONG, VERSION) != before) {
            return null;
        }
        return new Status(
                copy.get(JAVA_LONG, NUMBER),
                copy.get(JAVA_LONG, STAMP),
                copy.get(JAVA_LONG, CLOSING) != 0,
                copy.getString(TEXT));
    }

    /** Says whether this PE's GPU may still write to others, even though the PE is closing. */
    void setBusy(boolean busy) {
        Segments.setRelease(mine, BUSY, busy ? 1 : 0); // publishes nothing: the GPU's writes are complete
    }

    /** Whether the member is closing, and its GPU has finished. */
    boolean hasLeft(int member) {
        Status status = read(member);
        return status != null && status.closing() && fetch(member, (int) TEXT).get(JAVA_LONG, BUSY) == 0;
    }

    synchronized void postStuck(long waitId) {
        mine.set(JAVA_LONG, STUCK_WAIT, waitId);
        mine.set(JAVA_LONG, STUCK_LOOKS, mine.get(JAVA_LONG, STUCK_LOOKS) + 1);
    }

    Stuck readStuck(int member) {
        MemorySegment copy = fetch(member, (int) TEXT);
        return new Stuck(copy.get(JAVA_LONG, STUCK_WAIT), copy.get(JAVA_LONG, STUCK_LOOKS));
    }

    private MemorySegment fetch(int member, int bytes) {
        MemorySegment copy = MemorySegment.ofArray(new long[bytes / Long.BYTES]);
        spml.peek(Memory.of(copy), 0, region, 0, bytes, member);
        return copy;
    }
}
