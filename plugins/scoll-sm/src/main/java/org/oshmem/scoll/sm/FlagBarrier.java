package org.oshmem.scoll.sm;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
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
 * <p>A member can be one barrier ahead, never two, so each has two flags that take turns, and nothing is reset.
 */
final class FlagBarrier implements Algorithm {
    private static final VarHandle FLAG = JAVA_INT.varHandle();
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

    /** The low byte counts barriers, so a flag never holds the value early. The rest comes from the call's stamp. */
    private int value;

    FlagBarrier(AlgorithmContext context) {
        this.waiter = context.waiter();
        this.lowest = line(context, 0, 1);
    }

    static long scratchBytes(Group group) {
        long levels = 1;
        for (long reach = RADIX; reach < group.nPes(); reach *= RADIX) {
            levels++;
        }
        return levels * Segments.FLAG_SPACING;
    }

    private static Line line(AlgorithmContext context, int level, int spacing) {
        int me = context.group().myPe();
        int n = context.group().nPes();
        int firstPe = me - me % (spacing * RADIX);
        int size = Math.min(RADIX, Math.ceilDiv(n - firstPe, spacing));
        MemorySegment flags = Peers.scratch(context, firstPe).asSlice((long) level * Segments.FLAG_SPACING);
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
        value = ((int) call.stamp() & ~0xFF) | ((value + 1) & 0xFF);
        if (lowest.above() == null) {
            raise(lowest);
        }
    }

    void await() {
        complete(lowest);
    }

    /** For a line in which this member has raised its flag, unless it has a line above. */
    private void complete(Line line) {
        awaitOthers(line);
        Line above = line.above();
        if (above != null) {
            if (above.above() == null) {
                raise(above);
            }
            complete(above);
            raise(line);
        }
    }

    private long flag(int place) {
        return (2L * place + (value & 1)) * Integer.BYTES;
    }

    /** Release publishes this member's accesses, and those it has heard of; pairs with the acquire in awaitOthers. */
    private void raise(Line line) {
        FLAG.setRelease(Segments.offHeap(line.flags()), flag(line.place()), value);
    }

    private void awaitOthers(Line line) {
        MemorySegment flags = Segments.offHeap(line.flags());
        for (int place = 0; place < line.size(); place++) {
            for (long state = Waiter.START;
                    place != line.place() && (int) FLAG.getAcquire(flags, flag(place)) != value; ) {
                state = waiter.idle(state, line.firstPe() + place * line.spacing());
            }
        }
    }
}
