package org.oshmem.runtime.collective;

import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.LocalSpan;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.util.Kinds;
import org.oshmem.spi.Collective;

/**
 * Runs a call on any spans with an algorithm that needs symmetric ones. Each <em>piece</em> is the same range of
 * elements in every block: it is copied to one half of the team's staging memory, run as a call of its own, and copied
 * from the other half. A piece is read before it is written, so every call can be in place.
 */
final class Stager {
    private record Halves(AbstractSpan<?> in, AbstractSpan<?> out) {}

    private final TeamCore team;
    private final StagingSpace space;
    private final int size;
    private final int me;
    private final IdentityHashMap<ElementType<?>, Halves> halvesByType = new IdentityHashMap<>();
    private final long[] pieceStarts;

    Stager(TeamCore team, StagingSpace space) {
        this.team = team;
        this.space = space;
        this.size = team.nPes();
        this.me = team.myPe();
        this.pieceStarts = new long[size + 1];
    }

    /** {@link SpanCollectives#move}. */
    void run(
            Collective kind,
            @Nullable Op op,
            AbstractSpan<?> dest,
            AbstractSpan<?> source,
            long count,
            long @Nullable [] starts,
            boolean isInPlace) {
        space.begin(kind, dest.type, op, count << dest.shift);
        Halves halves = halves(dest.type);
        try {
            if (starts == null) {
                equalBlocks(kind, op, dest, source, count << dest.shift, isInPlace, halves);
            } else {
                unequalBlocks(kind, dest, source, count << dest.shift, starts, halves);
            }
            space.end();
        } catch (RuntimeException | Error e) {
            throw team.health.failBecauseOf(e); // the members cannot finish the call without this one
        }
    }

    @OutOfLine
    private void equalBlocks(
            Collective kind,
            @Nullable Op op,
            AbstractSpan<?> dest,
            AbstractSpan<?> source,
            long blockBytes,
            boolean isInPlace,
            Halves halves) {
        boolean isRoot = team.call.root() == me;
        boolean broadcasts = kind == Collective.BROADCAST;
        boolean reads = isRoot || !Kinds.isFromRoot(kind);
        boolean writes = isRoot ? !(broadcasts && isInPlace) : !Kinds.isToRoot(kind);
        int destBlocks = Kinds.destBlocks(kind, size);
        int sourceBlocks = Kinds.sourceBlocks(kind, size);
        long most = pieceBytes(halves, Math.max(destBlocks, sourceBlocks));
        AbstractSpan<?> out = broadcasts ? halves.in() : halves.out();
        long done = 0;
        do {
            long piece = Math.min(most, blockBytes - done);
            if (reads) {
                space.copy(halves.in(), 0, piece, source, done, blockBytes, piece, sourceBlocks);
            }
            team.call.beginPiece(out, halves.in(), piece >> dest.shift, op, true, broadcasts);
            space.run(kind);
            if (writes) {
                space.copy(dest, done, blockBytes, out, 0, piece, piece, destBlocks);
            }
            done += piece;
        } while (done < blockBytes);
    }

    private void unequalBlocks(
            Collective kind, AbstractSpan<?> dest, AbstractSpan<?> source, long largest, long[] starts, Halves halves) {
        boolean scatters = kind == Collective.SCATTER;
        boolean hasWhole = kind == Collective.COLLECT || team.call.root() == me;
        long done = 0;
        do {
            long piece = Math.min(planPiece(starts, done, halves), largest - done);
            long mine = pieceStarts[me + 1] - pieceStarts[me];
            if (!scatters) {
                copy(halves.in(), 0, source, done, mine);
            }
            for (int member = 0; scatters && hasWhole && member < size; member++) {
                long at = pieceStarts[member];
                copy(halves.in(), at, source, starts[member] + done, pieceStarts[member + 1] - at);
            }
            team.call.beginPiece(halves.out(), halves.in(), piece >> dest.shift, null, true, false);
            team.call.collectsAt(pieceStarts);
            space.run(kind);
            if (scatters) {
                copy(dest, done, halves.out(), 0, mine);
            }
            for (int member = 0; !scatters && hasWhole && member < size; member++) {
                long at = pieceStarts[member];
                copy(dest, starts[member] + done, halves.out(), at, pieceStarts[member + 1] - at);
            }
            done += piece;
        } while (done < largest);
    }

    /** Shares the memory among the blocks that have more than {@code done} bytes. Returns the most that one gets. */
    private long planPiece(long[] starts, long done, Halves halves) {
        int unfinished = 0;
        for (int member = 0; member < size; member++) {
            unfinished += starts[member + 1] - starts[member] > done ? 1 : 0;
        }
        long most = pieceBytes(halves, Math.max(unfinished, 1));
        for (int member = 0; member < size; member++) {
            pieceStarts[member + 1] =
                    pieceStarts[member] + Math.clamp(starts[member + 1] - starts[member] - done, 0, most);
        }
        return most;
    }

    /** The elements are packed on the way, so the team's contiguous all-to-all serves. */
    void alltoalls(AbstractSpan<?> dest, AbstractSpan<?> source, long destStride, long sourceStride, long count) {
        space.begin(Collective.ALLTOALL, dest.type, null, count << dest.shift);
        Halves halves = halves(dest.type);
        long width = dest.type.bytes();
        long most = pieceBytes(halves, size) / width;
        try {
            long done = 0;
            do {
                long piece = Math.min(most, count - done);
                for (int member = 0; piece > 0 && member < size; member++) {
                    long from = (member * count + done) * sourceStride * width;
                    space.copy(
                            halves.in(),
                            member * piece * width,
                            width,
                            source,
                            from,
                            sourceStride * width,
                            width,
                            piece);
                }
                team.call.beginPiece(halves.out(), halves.in(), piece, null, true, false);
                space.run(Collective.ALLTOALL);
                for (int member = 0; piece > 0 && member < size; member++) {
                    long to = (member * count + done) * destStride * width;
                    space.copy(dest, to, destStride * width, halves.out(), member * piece * width, width, width, piece);
                }
                done += piece;
            } while (done < count);
            space.end();
        } catch (RuntimeException | Error e) {
            throw team.health.failBecauseOf(e);
        }
    }

    private void copy(AbstractSpan<?> dest, long to, AbstractSpan<?> source, long from, long bytes) {
        if (bytes != 0) {
            space.copy(dest, to, bytes, source, from, bytes, bytes, 1);
        }
    }

    /** The most bytes of each of so many blocks that fit. It never splits a complex number. */
    private static long pieceBytes(Halves halves, int blocks) {
        return (halves.in().length << halves.in().shift) / blocks & -(2 * Double.BYTES);
    }

    private Halves halves(ElementType<?> type) {
        Halves known = halvesByType.get(type);
        if (known == null) {

            SymmetricRegion region = space.region();
            long half = region.size() / 2;
            known = new Halves(
                    new LocalSpan<>(type, region, 0, half / type.bytes()),
                    new LocalSpan<>(type, region, half, half / type.bytes()));
            halvesByType.put(type, known);
        }
        return known;
    }
}
