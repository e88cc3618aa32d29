package org.oshmem.runtime.collective;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.oshmem.Op;
import org.oshmem.Symmetric;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.memory.Operands;
import org.oshmem.runtime.memory.SymmetricArray;
import org.oshmem.runtime.util.Kinds;
import org.oshmem.spi.Collective;

/**
 * Checks the arguments of the standard collectives. It needs no team, so that a non-blocking call can throw before it is
 * queued, and the first call on an active set before it waits for the other members.
 *
 * @param size the number of members
 */
public record CollectiveChecks(Health health, int size) {
    /**
     * Checks any of the calls below but collect. The usual case passes in one expression, and the rest is checked one
     * by one, so that a mistake can be named.
     */
    @OutOfLine
    void check(
            String name,
            Collective kind,
            @Nullable Op op,
            SymmetricArray<?> to,
            SymmetricArray<?> from,
            long destStride,
            long sourceStride,
            long count,
            int root) {
        int destBlocks = Kinds.destBlocks(kind, size);
        int sourceBlocks = Kinds.sourceBlocks(kind, size);
        boolean isUsual = kind != Collective.ALLTOALLS
                && to.isLiveOn(health)
                && from.isLiveOn(health)
                && to.type == from.type
                && to.isOnHost == from.isOnHost
                && count >>> Integer.SIZE == 0
                && count * destBlocks <= to.length
                && count * sourceBlocks <= from.length
                && (!to.sharesAllocation(from)
                        || (to.offset == from.offset && (kind == Collective.REDUCE || kind == Collective.BROADCAST)))
                && (kind != Collective.BROADCAST || (root >= 0 && root < size))
                && (op == null || op == Op.SUM || op == Op.MAX || op == Op.MIN);
        if (isUsual) {
            return;
        }
        if (op != null) {
            reduction(name, kind, op, to, from, count);
        } else if (kind == Collective.BROADCAST) {
            broadcast(to, from, count, root);
        } else if (kind == Collective.FCOLLECT) {
            fcollect(to, from, count);
        } else {
            alltoalls(name, to, from, destStride, sourceStride, count);
        }
    }

    /** Checks contiguous arrays that hold so many blocks of {@code count}. */
    private void contiguous(
            String name,
            SymmetricArray<?> to,
            int destBlocks,
            SymmetricArray<?> from,
            int sourceBlocks,
            long count,
            boolean mayBeSame) {
        Operands.checkPair(name, health, to, from);
        long destCount = Operands.total(name, health, count, destBlocks);
        long sourceCount = Operands.total(name, health, count, sourceBlocks);
        to.checkRange(name, "dest", health, 0, destCount);
        from.checkRange(name, "source", health, 0, sourceCount);
        if (!mayBeSame || to.offset != from.offset) {
            Operands.checkApart(name, health, to, 1, destCount, from, 1, sourceCount);
        }
    }

    public void alltoalls(
            String name, Symmetric<?> dest, Symmetric<?> source, long destStride, long sourceStride, long count) {
        SymmetricArray<?> to = (SymmetricArray<?>) dest;
        SymmetricArray<?> from = (SymmetricArray<?>) source;
        Operands.checkPair(name, health, to, from);
        long elements = Operands.total(name, health, count, size);
        to.checkStrided(name, "dest", health, destStride, 1, elements);
        from.checkStrided(name, "source", health, sourceStride, 1, elements);
        Operands.checkApart(name, health, to, destStride, elements, from, sourceStride, elements);
    }

    public void broadcast(Symmetric<?> dest, Symmetric<?> source, long count, int root) {
        contiguous("broadcast", (SymmetricArray<?>) dest, 1, (SymmetricArray<?>) source, 1, count, true);
        if (root < 0 || root >= size) {
            throw Errors.badPe("broadcast", health, "the root", root, size);
        }
    }

    public void fcollect(Symmetric<?> dest, Symmetric<?> source, long count) {
        contiguous("fcollect", (SymmetricArray<?>) dest, size, (SymmetricArray<?>) source, 1, count, false);
    }

    /** Checks what one member can know. The rest needs the others' counts, and then all members throw together. */
    public void collect(Symmetric<?> dest, Symmetric<?> source, long count) {
        contiguous("collect", (SymmetricArray<?>) dest, 0, (SymmetricArray<?>) source, 1, count, false);
    }

    /** A reduction, a reduce-scatter or a scan. */
    public void reduction(String name, Collective kind, Op op, Symmetric<?> dest, Symmetric<?> source, long count) {
        SymmetricArray<?> to = (SymmetricArray<?>) dest;
        boolean scatters = kind == Collective.REDUCE_SCATTER;
        contiguous(name, to, 1, (SymmetricArray<?>) source, scatters ? size : 1, count, !scatters);
        SpanChecks.operation(name, health, kind, requireNonNull(op, "op"), to.type, count, to.isOnHost);
    }
}
