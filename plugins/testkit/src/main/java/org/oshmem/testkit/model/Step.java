package org.oshmem.testkit.model;

import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.spi.Collective;

/**
 * One collective call, equal on all members. The seed gives its data, root and alignment.
 *
 * @param reduction its type serves every kind; its operation, the kinds that reduce
 * @param count for a collect or an alltoallv, the most that any block has
 */
public record Step(Collective kind, Reduction reduction, int count, int destStride, int sourceStride, long seed) {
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
    }

    /** Without strides. */
    public Step(Collective kind, Reduction reduction, int count, long seed) {
        this(kind, reduction, count, 1, 1, seed);
    }

    /** Whether that kind has an operation. */
    public static boolean reduces(Collective kind) {
        return kind == Collective.REDUCE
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
        return (mayBeInPlace() ? 1L : nPes) * count * Math.max(destStride, sourceStride) + 2 * GUARD;
    }

    boolean mayBeInPlace() {
        return kind == Collective.BROADCAST || (reduces(kind) && kind != Collective.REDUCE_SCATTER);
    }

    /** How many blocks a source has. */
    int sourceBlocks(int nPes) {
        boolean scatters = kind == Collective.ALLTOALL
                || kind == Collective.ALLTOALLS
                || kind == Collective.ALLTOALLV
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
                        + (kind == Collective.ALLTOALLS
                                ? ", dest stride " + destStride + ", source stride " + sourceStride
                                : "");
    }
}
