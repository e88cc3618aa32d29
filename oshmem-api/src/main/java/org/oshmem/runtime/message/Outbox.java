package org.oshmem.runtime.message;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Words;

/**
 * A PE's buffers for the pieces of large messages that peers cannot read where they lie, as in a Java array. A pipe's
 * slots shrink as its team grows, but all of a PE's pipes share these, so they can be large.
 *
 * <p>The sender fills a buffer and names it in the pipe. The receiver copies from it and frees it, so a buffer may
 * outlive the team of its message. When all are taken, a sender uses the pipe's own slots, and so never waits for one.
 *
 * <p>A few buffers are large, since long pieces move faster between cores. The rest are small, so that there are enough
 * for a PE that sends to many peers at once. A job whose pipes are {@linkplain PipeLayout pooled} also has many tiny ones,
 * for the small messages to peers that had no ring left.
 */
public final class Outbox {
    static final int NONE = -1;
    static final long SMALL_BYTES = 32 << 10;
    static final long LARGE_BYTES = 128 << 10;

    private static final long TINY_BYTES = 1 << 10;
    private static final int MAX_SMALL = 16;
    private static final int MAX_TINY = 256;

    /** How many buffers there are of each size. They are numbered in this order. */
    private record Counts(int tiny, int small, int large) {
        static Counts of(int pes, boolean isOneJvm) {
            // The large ones are enough to fill one pipe.
            Counts usual = new Counts(0, Math.min(Pipe.SLOTS * pes, MAX_SMALL), pes == 1 ? 0 : Pipe.SLOTS);
            if (pes <= PipeLayout.MAX_UNPOOLED) {
                return usual;
            }
            // So many threads take turns on the cores, and have little use for overlap.
            return isOneJvm ? new Counts(MAX_TINY / 4, Pipe.SLOTS, 0) : new Counts(MAX_TINY, usual.small, usual.large);
        }

        int all() {
            return tiny + small + large;
        }

        /** Where a buffer's data start, from the first flag. */
        long dataOf(int buffer) {
            return flagOf(all())
                    + Math.min(buffer, tiny) * TINY_BYTES
                    + Math.clamp(buffer - tiny, 0, small) * SMALL_BYTES
                    + Math.max(0, buffer - tiny - small) * LARGE_BYTES;
        }
    }

    private final Region region;
    private final long offset;

    private final Counts counts;
    private final int firstLarge;
    private final int buffers;

    /** A flag for each buffer, which is 1 while it is taken; then the buffers. */
    private final Words own;

    /** The sender's lane in which each buffer was last named. */
    private final @Nullable Object[] lanes;

    /** It uses {@link #bytes} of a region that all PEs hold, from {@code offset} on. */
    public Outbox(SymmetricRegion region, long offset, int pes) {
        this.region = region;
        this.offset = offset;
        this.counts = Counts.of(pes, region.isInOneJvm());
        this.firstLarge = counts.tiny + counts.small;
        this.buffers = counts.all();
        this.lanes = new Object[buffers];
        this.own = Words.of(region.segment().asSlice(offset, counts.dataOf(buffers)), 0);
    }

    public static long bytes(int pes, boolean isOneJvm) {
        Counts counts = Counts.of(pes, isOneJvm);
        return counts.dataOf(counts.all());
    }

    private static long flagOf(int buffer) {
        return (long) buffer * Segments.FLAG_SPACING;
    }

    /** How many of a message's remaining bytes that buffer carries. */
    long pieceBytes(int buffer, long remaining) {
        return Math.min(remaining, buffer < counts.tiny ? TINY_BYTES : buffer < firstLarge ? SMALL_BYTES : LARGE_BYTES);
    }

    /** Copies a message's next {@link #pieceBytes} into a free buffer, and returns its number, or {@link #NONE}. */
    @OutOfLine
    int fill(Object lane, MemorySegment source, long sourceOffset, long remaining) {
        boolean wantsLarge = remaining > SMALL_BYTES && counts.large != 0;
        int buffer = take(lane, wantsLarge ? firstLarge : remaining > TINY_BYTES ? counts.tiny : 0);
        if (buffer != NONE) {
            Segments.copy(own.segment(), counts.dataOf(buffer), source, sourceOffset, pieceBytes(buffer, remaining));
        }
        return buffer;
    }

    /**
     * Takes the first that is free from {@code start} on, which is the likeliest to be in a cache. Failing that, it takes
     * the largest of those before.
     */
    private synchronized int take(Object lane, int start) {
        for (int next = start; next < start + buffers; next++) {
            int buffer = next < buffers ? next : start - 1 - (next - buffers);
            if (!isTaken(buffer)) {
                own.set(flagIndex(buffer), 1);
                lanes[buffer] = lane;
                return buffer;
            }
        }
        return NONE;
    }

    private static int flagIndex(int buffer) {
        return (int) (flagOf(buffer) / Long.BYTES);
    }

    private boolean isTaken(int buffer) {
        return own.getAcquire(flagIndex(buffer)) != 0; // pairs with the post in the receiver's free()
    }

    /** Whether the receiver of that lane has yet to free some buffer. */
    synchronized boolean isUsedBy(Object lane) {
        for (int buffer = 0; buffer < buffers; buffer++) {
            if (lanes[buffer] == lane && isTaken(buffer)) {
                return true;
            }
        }
        return false;
    }

    /** Frees the buffers of a lane whose receiver will never touch them again. */
    synchronized void reclaim(Object lane) {
        for (int buffer = 0; buffer < buffers; buffer++) {
            if (lanes[buffer] == lane) {
                own.set(flagIndex(buffer), 0);
                lanes[buffer] = null;
            }
        }
    }

    /** Copies from a member's buffer to a byte offset in {@code dest}, frees the buffer, and returns the bytes copied. */
    @OutOfLine
    long drain(Spml team, int member, int buffer, AbstractSpan<?> dest, long destOffset, long remaining) {
        long bytes = pieceBytes(buffer, remaining);
        team.get(dest.memory, dest.offset + destOffset, region, offset + counts.dataOf(buffer), bytes, member);
        free(team, member, buffer);
        return bytes;
    }

    /** Gives a buffer back to the member that has filled it. */
    void free(Spml team, int member, int buffer) {
        long flag = offset + flagOf(buffer);
        team.post(region, flag, region, 0, 0, flag, 0, member);
    }
}
