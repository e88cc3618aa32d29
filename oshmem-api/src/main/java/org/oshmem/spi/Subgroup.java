package org.oshmem.spi;

import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.Op;

/**
 * Some members of an algorithm's team, on which it can make collective calls of its own.
 * {@link AlgorithmContext#subgroup} makes one. Each call goes to the algorithm that rules and priorities select for a team
 * of that shape. Implemented by the runtime.
 *
 * <p>Call it only from {@link Algorithm#run}, on all its members, in the same order and with the same arguments. An array
 * is a place in host memory that they all hold: in the arrays of a {@linkplain Call#isSymmetric symmetric} call, or in
 * scratch memory. Only a broadcast, a reduce or a scan may be in place; other arrays must not overlap. When a call returns,
 * this member may use its arrays again.
 *
 * <p>Each reduction rounds its result, and divides an average. To do those only once, reduce
 * {@linkplain Accumulator#partialOp partial results}.
 */
public interface Subgroup {
    /** Returns the members, numbered from 0 in the order that they have in the algorithm's team. */
    Group group();

    /** Returns the number that a member has in the algorithm's team. */
    int teamPe(int pe);

    /** Returns once every member has called it. */
    void barrier();

    /**
     * Makes a call whose blocks are equal and contiguous, as the method of {@link org.oshmem.Team} for that kind would.
     *
     * @param op null unless it is a reduction or a scan
     * @param count the elements in one block
     * @param root a number in the subgroup; a kind without a root ignores it
     * @throws IllegalArgumentException for a barrier, a collect, an alltoalls or an alltoallv; or if the operation, the
     *     root or the arrays do not suit the kind
     */
    void run(
            Collective kind,
            @Nullable Op op,
            ElementType<?> type,
            Region dest,
            long destOffset,
            Region source,
            long sourceOffset,
            long count,
            int root);

    /** Copies the root's source to every member's destination. */
    default void broadcast(Region dest, long destOffset, Region source, long sourceOffset, long bytes, int root) {
        run(Collective.BROADCAST, null, ElementType.BYTE, dest, destOffset, source, sourceOffset, bytes, root);
    }

    /** Combines the members' sources into every member's destination. */
    default void reduce(
            Op op, ElementType<?> type, Region dest, long destOffset, Region source, long sourceOffset, long count) {
        run(Collective.REDUCE, op, type, dest, destOffset, source, sourceOffset, count, 0);
    }

    /** Combines the members' sources into the root's destination. */
    default void reduceTo(
            Op op,
            ElementType<?> type,
            Region dest,
            long destOffset,
            Region source,
            long sourceOffset,
            long count,
            int root) {
        run(Collective.REDUCE_TO, op, type, dest, destOffset, source, sourceOffset, count, root);
    }
}
