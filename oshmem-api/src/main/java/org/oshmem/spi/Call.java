package org.oshmem.spi;

import org.oshmem.ElementType;
import org.oshmem.Op;

/** The checked arguments of a collective call. Made and reused by the runtime: valid only during the call. */
public interface Call {
    /** Where the counts of an {@link Collective#ALLTOALLV} lie: a 64-bit word for each member. */
    interface Counts {
        /** The region that holds the counts to send. */
        Region send();

        /** Where they start, on every member. */
        long sendOffset();

        /** The region for the counts received. */
        Region receive();

        /** Where they start, on every member. */
        long receiveOffset();

        /** The elements in source. */
        long sourceLength();
    }

    /** The region that holds dest. */
    Region dest();

    /** Where dest starts in its region, on every member. */
    long destOffset();

    /** In bytes, from one element to the next. */
    long destStride();

    /** The region that holds source. */
    Region source();

    /** Where source starts in its region, on every member. */
    long sourceOffset();

    /** In bytes, from one element to the next. */
    long sourceStride();

    /** Whether dest and source are the same memory. */
    default boolean isInPlace() {
        return dest() == source() && destOffset() == sourceOffset();
    }

    /** The elements' type. */
    ElementType<?> type();

    /** The call's count, in elements; for a collect, the largest of the members'. It may be 0. */
    long count();

    /** {@link #count} in bytes: the size by which algorithms are chosen. */
    long bytes();

    /** For a broadcast: the member whose source is sent. */
    int root();

    /** For a broadcast: whether the root must copy its source to its own dest. */
    boolean rootCopies();

    /** For a collect or fcollect: where a member's block starts within dest, in bytes; the end, for {@code nPes}. */
    long blockStart(int pe);

    /** For an alltoallv. */
    default Counts counts() {
        throw new UnsupportedOperationException("only an alltoallv has counts");
    }

    /** For a reduction or scan. */
    Op op();

    /** For a reduction or scan: its arithmetic. {@link #dest} and {@link #source} may be the same memory. */
    Accumulator accumulator();

    /** A hash of the arguments that must be equal on all members. */
    long signature();

    /**
     * A hash of this call and all earlier ones on the team: new for each call, and equal on members only if they have
     * made the same calls. Use it as the value of a flag. A member with other arguments then never arrives, so nothing
     * is written for it, and the {@link Waiter} fails the job with both calls in its message.
     */
    long stamp();

    /** Where a {@linkplain Candidate#streamOrdered stream-ordered} algorithm enqueues its work. */
    Gpu.Stream stream();
}
