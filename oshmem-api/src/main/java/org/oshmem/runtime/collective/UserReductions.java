package org.oshmem.runtime.collective;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import org.oshmem.ElementType;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.LocalSpan;
import org.oshmem.runtime.reduce.UserOp;
import org.oshmem.runtime.util.Kinds;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Segments;

/**
 * Reductions and scans with the program's own operation. A reduction algorithm may combine the members in any order
 * and split an item, so these use only the team's algorithms that move data, and combine from left to right here.
 *
 * <p>A large call goes in pieces, and each member combines one share of a piece, between an all-to-all and a collective
 * that delivers the results. For a small call, or the last few items, each member gets all the data.
 */
final class UserReductions {
    private static final long PIECE_BYTES = 256 << 10;

    /** Up to this size of all sources together, one exchange is worth combining everything on every member. */
    private static final long MAX_UNSPLIT_BYTES = 4096;

    private final TeamCore team;
    private final SpanCollectives spans;
    private final int size;
    private final int me;
    private final AbstractSpan<Byte> scalar = bytesOf(MemorySegment.ofArray(new long[1]));

    /** Holds {@link #outgoing} and then {@link #incoming}, each with a share for every member. */
    private MemorySegment memory = MemorySegment.NULL;

    private AbstractSpan<Byte> outgoing = scalar;
    private AbstractSpan<Byte> incoming = scalar;

    UserReductions(TeamCore team, SpanCollectives spans) {
        this.team = team;
        this.spans = spans;
        this.size = team.nPes();
        this.me = team.myPe();
    }

    private static AbstractSpan<Byte> bytesOf(MemorySegment segment) {
        return new LocalSpan<>(ElementType.BYTE, Memory.of(segment), 0, segment.byteSize());
    }

    /** Takes and returns the bits of an int, a long or a double. */
    long scalar(Collective kind, UserOp op, ElementType<?> type, long bits) {
        MemorySegment value = scalar.elements;
        if (type == ElementType.INT) {
            value.set(JAVA_INT, 0, (int) bits);
        } else {
            value.set(JAVA_LONG, 0, bits);
        }
        run(kind, op, type, value, value, type.bytes());
        return type == ElementType.INT ? value.get(JAVA_INT, 0) : value.get(JAVA_LONG, 0);
    }

    /** Inside a call that has been checked and described. */
    void run(Collective kind, UserOp op, AbstractSpan<?> dest, AbstractSpan<?> source, long count) {
        run(kind, op, dest.type, dest.elements, source.elements, count << dest.shift);
    }

    private void run(
            Collective kind, UserOp op, ElementType<?> type, MemorySegment dest, MemorySegment source, long bytes) {
        long item = (long) op.elementsInItem * type.bytes();
        long mostInShare = Math.max(1, PIECE_BYTES / size / item) * item;
        try {
            reserve(Math.min(mostInShare, bytes) * size);
            long done = 0;
            do {
                long rest = bytes - done;
                long share = Math.min(mostInShare, rest / item / size * item);
                if (kind == Collective.REDUCE_SCATTER) {
                    done += reduceOwnBlock(op, type, dest, source, done, Math.min(mostInShare, rest), bytes);
                } else if (share == 0 || rest * size <= MAX_UNSPLIT_BYTES) {
                    done += combineAll(kind, op, type, dest, source, done, Math.min(mostInShare, rest));
                } else {
                    done += combineShare(kind, op, type, dest, source, done, share);
                }
            } while (done < bytes);
        } catch (Throwable e) { // an operation in Scala or Kotlin throws checked exceptions too
            throw team.health.failBecauseOf(e); // the members cannot finish the call without this one
        }
    }

    private void reserve(long bytes) {
        if (memory.byteSize() < 2 * bytes) {
            int words = Math.toIntExact(Math.ceilDiv(bytes, Long.BYTES));
            long half = (long) words * Long.BYTES;
            memory = MemorySegment.ofArray(new long[Math.multiplyExact(2, words)]);
            outgoing = bytesOf(memory.asSlice(0, half));
            incoming = bytesOf(memory.asSlice(half));
        }
    }

    private long reduceOwnBlock(
            UserOp op,
            ElementType<?> type,
            MemorySegment dest,
            MemorySegment source,
            long at,
            long bytes,
            long blockBytes) {
        Segments.copyStrided(outgoing.elements, 0, bytes, source, at, blockBytes, bytes, size);
        move(Collective.ALLTOALL, incoming, outgoing, bytes);
        fold(op, type, size, bytes);
        Segments.copy(dest, at, incoming.elements, 0, bytes);
        return bytes;
    }

    private long combineAll(
            Collective kind,
            UserOp op,
            ElementType<?> type,
            MemorySegment dest,
            MemorySegment source,
            long at,
            long bytes) {
        Segments.copy(outgoing.elements, 0, source, at, bytes);
        move(kind == Collective.REDUCE_TO ? Collective.GATHER : Collective.FCOLLECT, incoming, outgoing, bytes);
        int members = kind == Collective.INSCAN ? me + 1 : kind == Collective.EXSCAN ? me : size;
        if (members == 0) {
            Segments.zero(dest, at, bytes);
        } else if (hasResult(kind)) {
            fold(op, type, members, bytes);
            Segments.copy(dest, at, incoming.elements, 0, bytes);
        }
        return bytes;
    }

    private long combineShare(
            Collective kind,
            UserOp op,
            ElementType<?> type,
            MemorySegment dest,
            MemorySegment source,
            long at,
            long share) {
        Segments.copy(outgoing.elements, 0, source, at, share * size);
        move(Collective.ALLTOALL, incoming, outgoing, share);
        AbstractSpan<Byte> result = outgoing;
        if (Kinds.isScan(kind)) {
            scan(op, type, kind == Collective.INSCAN, share);
            move(Collective.ALLTOALL, incoming, outgoing, share);
            result = incoming;
        } else {
            fold(op, type, size, share);
            move(kind == Collective.REDUCE_TO ? Collective.GATHER : Collective.FCOLLECT, outgoing, incoming, share);
        }
        if (hasResult(kind)) {
            Segments.copy(dest, at, result.elements, 0, share * size);
        }
        return share * size;
    }

    private boolean hasResult(Collective kind) {
        return kind != Collective.REDUCE_TO || team.call.root() == me;
    }

    private void move(Collective kind, AbstractSpan<Byte> dest, AbstractSpan<Byte> source, long bytes) {
        spans.move(kind, null, dest, source, bytes, null, false);
    }

    /** Combines the first so many incoming blocks into the first. */
    private void fold(UserOp op, ElementType<?> type, int members, long bytes) {
        for (int member = 1; member < members; member++) {
            op.combine(memory, incoming.address, incoming.address + member * bytes, bytes, type);
        }
    }

    /** Leaves each member's result in its outgoing block. */
    private void scan(UserOp op, ElementType<?> type, boolean isInclusive, long bytes) {
        int lag = isInclusive ? 0 : 1;
        Segments.zero(outgoing.elements, 0, lag * bytes);
        for (int member = 0; member + lag < size; member++) {
            if (member > 0) {
                op.combine(memory, incoming.address, incoming.address + member * bytes, bytes, type);
            }
            Segments.copy(outgoing.elements, (member + lag) * bytes, incoming.elements, 0, bytes);
        }
    }
}
