package org.oshmem.scoll.sm;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Group;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;

/**
 * A barrier in two halves, {@link #arrive} and {@link #await}, so that work can go between them.
 *
 * <p>Up to eight members keep their flags in one cache line: the transfer that lets a member write its own flag also
 * brings it the others'. Larger teams form a tree of such lines. Member 0 of each line stands for it in the line above,
 * and sets its own flag only when that line has completed, which releases the rest.
 *
 * <p>A member can be one barrier ahead, never two, so two banks take turns and nothing is reset.
 */
final class FlagBarrier implements Algorithm {
    private static final int RADIX = 8;

    /** A line of flags as one of its members sees it. It lies in the scratch of its member 0. */
    private record Line(
            MemorySegment flags,
            int place,
            int size,
            int firstPe,
            int spacing,
            @Nullable Line above) {}

    private final Waiter waiter;
    private final Line lowest;
    private long passes;
    private long value;

    FlagBarrier(AlgorithmContext context) {
        this.waiter = context.waiter();
        this.lowest = line(context, 0, 1);
    }

    static long scratchBytes(Group group) {
        int levels = 1;
        for (long reach = RADIX; reach < group.nPes(); reach *= RADIX) {
            levels++;
        }
        return 2L * levels * Segments.FLAG_SPACING;
    }

    private static Line line(AlgorithmContext context, int level, int spacing) {
        int me = context.group().myPe();
        int n = context.group().nPes();
        int firstPe = me - me % (spacing * RADIX);
        int size = Math.min(RADIX, Math.ceilDiv(n - firstPe, spacing));
        MemorySegment flags = Peers.of(context.spml(), context.scratch(), firstPe)
                .asSlice(context.scratchOffset() + 2L * level * Segments.FLAG_SPACING);
        boolean goesUp = me == firstPe && spacing * RADIX < n;
        return new Line(
                flags,
                (me - firstPe) / spacing,
                size,
                firstPe,
                spacing,
                goesUp ? line(context, level + 1, spacing * RADIX) : null);
    }

    @Override
    public void run(Call call) {
        arrive(call);
        await();
    }

    void arrive(Call call) {
        value = call.stamp() + ++passes; // an algorithm may pass several barriers in one call
        if (lowest.above() == null) {
            raise(lowest);
        }
    }

    void await() {
        awaitOthers(lowest);
        if (lowest.above() != null) {
            passAbove(lowest);
        }
    }

    private void passAbove(Line line) {
        Line above = requireNonNull(line.above());
        if (above.above() == null) {
            raise(above);
            awaitOthers(above);
        } else {
            awaitOthers(above);
            passAbove(above);
        }
        raise(line);
    }

    private long flag(int place) {
        return (passes & 1) * Segments.FLAG_SPACING + (long) place * Long.BYTES;
    }

    /** Release publishes this member's accesses, and those it has heard of; pairs with the acquire in awaitOthers. */
    private void raise(Line line) {
        Segments.setRelease(line.flags(), flag(line.place()), value);
    }

    private void awaitOthers(Line line) {
        for (int place = 0; place < line.size(); place++) {
            if (place != line.place()) {
                waiter.awaitEqual(line.flags(), flag(place), value, line.firstPe() + place * line.spacing());
            }
        }
    }
}
