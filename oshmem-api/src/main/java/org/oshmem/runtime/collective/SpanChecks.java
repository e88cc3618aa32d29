package org.oshmem.runtime.collective;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.Span;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.Operands;
import org.oshmem.runtime.reduce.Accumulators;
import org.oshmem.runtime.reduce.UserOp;
import org.oshmem.runtime.util.Kinds;
import org.oshmem.spi.Collective;

/**
 * Checks the arguments of collectives on any spans. A span that only the root uses is not looked at on the others,
 * where the call's other span stands in for it: see {@link #dest} and {@link #source}.
 *
 * @param size the number of members
 * @param me this member's number
 */
public record SpanChecks(Health health, int size, int me) {
    public AbstractSpan<?> dest(Collective kind, Span<?> dest, Span<?> source, int root) {
        return (AbstractSpan<?>) (root != me && Kinds.isToRoot(kind) ? source : dest);
    }

    public AbstractSpan<?> source(Collective kind, Span<?> dest, Span<?> source, int root) {
        return (AbstractSpan<?>) (root != me && Kinds.isFromRoot(kind) ? dest : source);
    }

    /** Checks a call whose blocks are equal, and returns whether it is in place. */
    @OutOfLine
    public boolean equalBlocks(
            String name,
            Collective kind,
            @Nullable Op op,
            AbstractSpan<?> dest,
            AbstractSpan<?> source,
            long count,
            int root) {
        spans(name, kind, dest, source, root);
        if (op != null) {
            operation(name, health, kind, op, dest.type, count, dest.isOnHost);
        }
        boolean writes = root == me || !Kinds.isToRoot(kind);
        boolean reads = root == me || !Kinds.isFromRoot(kind);
        long destCount = writes ? Operands.total(name, health, count, Kinds.destBlocks(kind, size)) : 0;
        long sourceCount = reads ? Operands.total(name, health, count, Kinds.sourceBlocks(kind, size)) : 0;
        dest.checkRange(name, "dest", health, 0, destCount);
        source.checkRange(name, "source", health, 0, sourceCount);
        if (!Operands.overlap(dest, destCount, source, sourceCount)) {
            return kind == Collective.BROADCAST && dest == source; // even an empty span may be read-only
        }
        long own = destCount == sourceCount ? 0 : (me * count) << dest.shift;
        if (source.address - dest.address != (destCount > sourceCount ? own : -own)) {
            throw new IllegalArgumentException(Errors.at(name, health) + overlapProblem(destCount, sourceCount));
        }
        return true;
    }

    static String overlapProblem(long destCount, long sourceCount) {
        return "dest and source overlap; to work in place, "
                + (destCount == sourceCount
                        ? "they must start at the same element"
                        : destCount > sourceCount
                                ? "source must be this member's own block of dest"
                                : "dest must be this member's own block of source");
    }

    /** Checks what one member can know of a collect, or of a gather or scatter with counts. */
    public void unequalBlocks(
            String name, Collective kind, AbstractSpan<?> dest, AbstractSpan<?> source, long[] counts, int root) {
        spans(name, kind, dest, source, root);
        if (requireNonNull(counts, "counts").length != size) {
            throw new IllegalArgumentException(Errors.at(name, health) + "counts has length " + counts.length
                    + ", but the team has " + size + " members");
        }
        if (kind == Collective.GATHER) {
            source.checkRange(name, "source", health, 0, counts[me]);
        } else if (root == me) {
            long total = 0;
            for (long count : counts) {
                source.checkRange(name, "source", health, total, count);
                total += count;
            }
        }
    }

    public void collect(AbstractSpan<?> dest, AbstractSpan<?> source, long count) {
        spans("collect", Collective.COLLECT, dest, source, CollectiveCall.NO_ROOT);
        source.checkRange("collect", "source", health, 0, count);
    }

    public void alltoalls(
            AbstractSpan<?> dest, AbstractSpan<?> source, long destStride, long sourceStride, long count) {
        String name = "alltoalls";
        spans(name, Collective.ALLTOALLS, dest, source, CollectiveCall.NO_ROOT);
        long elements = Operands.total(name, health, count, size);
        dest.checkStrided(name, "dest", health, destStride, 1, elements);
        source.checkStrided(name, "source", health, sourceStride, 1, elements);
        if ((dest.address != source.address || destStride != sourceStride)
                && Operands.shareElement(dest, destStride, source, sourceStride, elements)) {
            throw new IllegalArgumentException(
                    Errors.at(name, health) + overlapProblem(elements, elements) + ", and have the same stride");
        }
    }

    private void spans(String name, Collective kind, AbstractSpan<?> dest, AbstractSpan<?> source, int root) {
        if (Kinds.isRooted(kind)) {
            root(name, root);
        }
        Operands.checkPair(name, health, requireNonNull(dest, "dest"), requireNonNull(source, "source"));
        // The root of a broadcast in place only reads.
        if ((root == me || !Kinds.isToRoot(kind)) && !(root == me && kind == Collective.BROADCAST && dest == source)) {
            dest.checkWritable(name, health);
        }
    }

    void root(String name, int root) {
        if (root < 0 || root >= size) {
            throw Errors.badPe(name, health, "the root", root, size);
        }
    }

    static void operation(
            String name, Health health, Collective kind, Op op, ElementType<?> type, long count, boolean isOnHost) {
        String problem = Accumulators.whyNot(op, type, count, Kinds.isScan(kind));
        if (problem == null && !isOnHost && op instanceof UserOp) {
            problem = "is the program's own operation, and so takes only host memory";
        }
        if (problem != null) {
            throw new IllegalArgumentException(Errors.at(name, health) + op + " " + problem);
        }
    }
}
