package org.oshmem.scoll.sm;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;

/**
 * The memory through which a team's members pass data that peers cannot map, such as Java arrays. A call goes in
 * <em>rounds</em>: each member fills a bank of its own, all {@linkplain #meet meet}, and each reads the others' banks.
 * A member can be one round ahead but never two, so two banks in turn are enough, and one member fills while another
 * reads. Banks stay in the cache, which makes the first of the two copies cheap.
 *
 * <p>All of a team's algorithms share them. They are made in the first call that needs them, and so is a {@link BoxRing}.
 */
final class Banks {
    static final long LINE = 64;

    /** The size of a bank. It has at least a line for each member, and one more for a result. */
    final long bytes;

    private MemorySegment[] members = {};
    private @Nullable FlagBarrier barrier;
    private @Nullable BoxRing boxes;
    private long filling;

    Banks(int nPes, long wantedBytes) {
        this.bytes = Mailboxes.roundUpToLines(Math.max(wantedBytes, (nPes + 1L) * LINE));
    }

    /** Collective the first time. */
    void open(AlgorithmContext context) {
        if (barrier == null) {
            create(context);
        }
    }

    /** Collective the first time. */
    BoxRing boxes(AlgorithmContext context) {
        if (boxes == null) {
            boxes = new BoxRing(
                    partsOf(context, context.createScratch(BoxRing.BYTES)),
                    context.group().myPe());
        }
        return boxes;
    }

    private void create(AlgorithmContext context) {
        Region region = context.createScratch(2 * bytes + FlagBarrier.scratchBytes(context.group()));
        members = partsOf(context, region);
        barrier = new FlagBarrier(context, region, 2 * bytes);
    }

    private static MemorySegment[] partsOf(AlgorithmContext context, Region region) {
        MemorySegment[] parts = new MemorySegment[context.group().nPes()];
        for (int pe = 0; pe < parts.length; pe++) {
            parts[pe] = Peers.of(context.spml(), region, pe);
        }
        return parts;
    }

    /** Both banks of a member. */
    MemorySegment of(int pe) {
        return members[pe];
    }

    /** Where the bank lies that this member may write before it next meets the others. */
    long filling() {
        return filling;
    }

    /** Where each member's bank lies that was filled before the latest meeting. It may be read until the next. */
    long filled() {
        return bytes - filling;
    }

    /** Write to dest only after the first, so that mismatched calls leave it unchanged. */
    void meet(Call call) {
        requireNonNull(barrier).run(call);
        filling = bytes - filling;
    }

    void fill(int me, long at, MemorySegment source, long from, long length) {
        if (length > 0) {
            Segments.copy(members[me], filling + at, source, from, length);
        }
    }

    void drain(MemorySegment dest, long to, int pe, long at, long length) {
        if (length > 0) {
            Segments.copy(dest, to, members[pe], filled() + at, length);
        }
    }
}
