package org.oshmem.testkit.model;

import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.spi.Collective;

/**
 * One collective call, equal on all members. The seed gives its data and alignment, and modulo the team's size it is the root.
 *
 * @param reduction its type serves every kind; its operation, the kinds that reduce
 * @param count if the blocks differ, the most that any has
 * @param onSpans whether it takes the form for any spans, as a gather, a scatter and a reduce-to always do
 */
public record Step(
        Collective kind, Reduction reduction, int count, int destStride, int sourceStride, long seed, boolean onSpans) {
    /** Elements before and after an operand that must stay as they are. */
    static final int GUARD = 9;

    /** Replaces arguments that this kind of collective does not allow by ones that it does. */
    public Step {
        if (kind == Collective.INSCAN || kind == Collective.EXSCAN) {
            reduction = reduction.forScan();
        }
        if (reduces(kind) && reduction.op().plain() == Op.COMPLEX_PROD) {
            count &= -2;
        }
        count = kind == Collective.BARRIER ? 0 : count;
        onSpans = isOnlyOnSpans(kind)
                || (onSpans
                        && kind != Collective.BARRIER
                        && kind != Collective.ALLTOALLS
                        && kind != Collective.ALLTOALLV);
    }

    /** On symmetric arrays, if that kind has such a form. */
    public Step(Collective kind, Reduction reduction, int count, int destStride, int sourceStride, long seed) {
        this(kind, reduction, count, destStride, sourceStride, seed, false);
    }

    /** Without strides. */
    public Step(Collective kind, Reduction reduction, int count, long seed) {
        this(kind, reduction, count, 1, 1, seed);
    }

    /** The same call in the form for any spans, if that reaches the algorithms of its kind. */
    public Step withSpans() {
        return new Step(kind, reduction, count, destStride, sourceStride, seed, true);
    }

    /** The same call with that root, on a team of that size. */
    public Step withRoot(int root, int nPes) {
        long rooted = (seed >>> Integer.SIZE) * nPes + root;
        return new Step(kind, reduction, count, destStride, sourceStride, rooted, onSpans);
    }

    int root(int nPes) {
        return Math.floorMod(seed, nPes);
    }

    /** Whether that kind has no form for symmetric arrays. */
    public static boolean isOnlyOnSpans(Collective kind) {
        return kind == Collective.GATHER || kind == Collective.SCATTER || kind == Collective.REDUCE_TO;
    }

    /** Whether that kind has a root. */
    public static boolean hasRoot(Collective kind) {
        return kind == Collective.BROADCAST || isOnlyOnSpans(kind);
    }

    /** Whether that kind has an operation. */
    public static boolean reduces(Collective kind) {
        return kind == Collective.REDUCE
                || kind == Collective.REDUCE_TO
                || kind == Collective.REDUCE_SCATTER
                || kind == Collective.INSCAN
                || kind == Collective.EXSCAN;
    }

    /** The elements' type. */
    public ElementType<?> type() {
        return reduction.type();
    }

    /** The size by which its algorithm is chosen. */
    public long bytes() {
        return (long) count * type().bytes();
    }

    /** How long the arrays must be. */
    public long extent(int nPes) {
        return usedLength(nPes) + 2 * GUARD;
    }

    /** The length of the longer operand, gaps included. */
    public long usedLength(int nPes) {
        return (hasOneBlock() ? 1L : nPes) * count * Math.max(destStride, sourceStride);
    }

    /** Whether dest and source are one block each. Only then may a call on symmetric arrays be in place. */
    boolean hasOneBlock() {
        return kind == Collective.BROADCAST || (reduces(kind) && kind != Collective.REDUCE_SCATTER);
    }

    /** How many blocks a source has. */
    int sourceBlocks(int nPes) {
        boolean scatters = kind == Collective.ALLTOALL
                || kind == Collective.ALLTOALLS
                || kind == Collective.ALLTOALLV
                || kind == Collective.SCATTER
                || kind == Collective.REDUCE_SCATTER;
        return scatters ? nPes : 1;
    }

    @Override
    public String toString() {
        return kind == Collective.BARRIER
                ? "barrier"
                : kind + " of " + count + " " + type() + (count == 1 ? "" : "s")
                        + (reduces(kind) ? " with " + reduction.op() : "")
                        + (reduces(kind) && reduction.isExtreme() ? " on extreme values" : "")
                        + (onSpans && !isOnlyOnSpans(kind) ? " on spans" : "")
                        + (kind == Collective.ALLTOALLS
                                ? ", dest stride " + destStride + ", source stride " + sourceStride
                                : "");
    }
}
