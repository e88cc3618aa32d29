package org.oshmem.spi;

import java.lang.foreign.MemorySegment;
import org.oshmem.ElementType;
import org.oshmem.Op;

/**
 * The arguments of one collective call, as an {@link Algorithm} gets them. They have been checked, and each array has
 * been resolved to a region and an offset in bytes. Implemented by the runtime, which reuses the object, so do not keep
 * it after the call. A barrier has no arrays, and methods that are described for one kind of collective must not be
 * used for others.
 */
public interface Call {
    /**
     * Where the two arrays of counts of an {@link Collective#ALLTOALLV} on device arrays lie. Each has one 64-bit word
     * for each member, which counts elements.
     */
    interface Counts {
        /** Returns the region that holds the numbers of elements to send. */
        Region send();

        /** Returns where those numbers start in their region, which is the same on every member. */
        long sendOffset();

        /** Returns the region in which the algorithm stores the numbers of elements received. */
        Region receive();

        /** Returns where those numbers start in their region, which is the same on every member. */
        long receiveOffset();

        /** Returns the length of the source array in elements. The sum of the counts to send must not exceed it. */
        long sourceLength();
    }

    /**
     * The blocks of an {@link Collective#ALLTOALLV} on host arrays. The runtime has exchanged the counts and checked that
     * the blocks fit, so every member is known to be inside the call. {@link Call#blockStart} says where each sender's
     * block goes in the destination.
     *
     * <p>An algorithm may move the blocks in its own way, or as the runtime's messages, which take any spans. Blocks of up
     * to 32 bytes have travelled with the counts, and cost no further message.
     */
    interface Blocks {
        /**
         * Returns where the block for a member starts in this member's source, in bytes.
         *
         * @param pe a member's number; or the number of members, to get the end of the last block
         */
        long sourceStart(int pe);

        /** Returns where the block for this member starts in that member's source, in bytes. */
        long startInSourceOf(int pe);

        /** Adds the block for a member, which may be this one, to the messages that {@link #complete} carries out. */
        void send(int pe);

        /** Adds the block from a member, which must {@link #send} it. */
        void receive(int pe);

        /** Waits for the messages that have been added. They make progress together, so their order does not matter. */
        void complete();

        /** Sends and receives every block, and completes them. */
        void exchangeAll();
    }

    /**
     * Returns whether the arrays lie at the same place of a region on every member. It is the same on all of them, and
     * false only for an algorithm that is {@linkplain Candidate#forAnySpans for any spans}. Such a call has no regions
     * or offsets: reach this member's data by {@link #localSource} and {@link #localDest}, or {@link #readSource},
     * {@link #writeDest} and {@link #tryReduce}.
     */
    default boolean isSymmetric() {
        return true;
    }

    /** Returns this member's destination, from its start, if it is in host memory. It may be a Java array. */
    default MemorySegment localDest() {
        return dest().segment().asSlice(destOffset());
    }

    /** Returns this member's source, from its start, if it is in host memory. It may be a Java array. */
    default MemorySegment localSource() {
        return source().segment().asSlice(sourceOffset());
    }

    /** Returns the region that holds the destination array. */
    Region dest();

    /** Returns where the destination starts in its region, which is the same on every member. */
    long destOffset();

    /**
     * Returns the bytes from one element of the destination to the next. Except in an {@link Collective#ALLTOALLS}, it
     * is the size of an element.
     */
    long destStride();

    /** Returns the region that holds the source array. */
    Region source();

    /** Returns where the source starts in its region, which is the same on every member. */
    long sourceOffset();

    /**
     * Returns the bytes from one element of the source to the next. Except in an {@link Collective#ALLTOALLS}, it is
     * the size of an element.
     */
    long sourceStride();

    /**
     * Returns whether the destination and the source are the same memory, as they may be in a broadcast, a reduce or a
     * scan.
     *
     * <p>If the call is not {@linkplain #isSymmetric symmetric}, the answer may differ between members, and any
     * collective may be in place. Where one array holds a block for each member and the other only one, the latter is
     * then this member's own block of the former.
     */
    default boolean isInPlace() {
        return dest() == source() && destOffset() == sourceOffset();
    }

    /** Returns the type of the elements. */
    ElementType<?> type();

    /**
     * Returns the {@code count} that the program passed, in elements; it may be 0. For a collect, a gather or a scatter it is
     * the largest block. For an alltoallv it is the largest block of any member on the host, and the length of the
     * destination on a GPU. If the runtime passes a call on in pieces,
     * it is that of the piece.
     */
    long count();

    /**
     * Returns {@link #count} times the size of an element. This is the size by which the runtime chooses an algorithm.
     */
    long bytes();

    /** For a broadcast, a gather, a scatter or a reduce-to, returns the root's number. */
    int root();

    /**
     * For a broadcast, returns whether the root must also copy its source to its own destination. It need not if the
     * two are the same, and must not for an active set.
     */
    boolean rootCopies();

    /**
     * For a collect, an fcollect, a gather, an alltoall or an alltoallv on the host, returns where a member's block starts, in bytes from the start
     * of the destination. For a scatter, it is where that block starts in the root's source.
     *
     * @param pe a member's number; or the number of members, to get the end of the last block
     */
    long blockStart(int pe);

    /** For an alltoallv on host arrays, returns its blocks. */
    default Blocks blocks() {
        throw new UnsupportedOperationException("only an alltoallv on host arrays has such blocks");
    }

    /** For an alltoallv on device arrays, returns where its counts lie. */
    default Counts counts() {
        throw new UnsupportedOperationException("only an alltoallv has counts");
    }

    /** For a reduction or a scan, returns its operation. */
    Op op();

    /**
     * For a reduction or a scan, returns the arithmetic for its operation and element type. Remember that the call may
     * be {@linkplain #isInPlace in place}.
     */
    Accumulator accumulator();

    /**
     * Copies bytes of this member's source into words. The rest of the last word may be overwritten too.
     *
     * @param from where they start, in bytes from the start of the source
     */
    default void readSource(long from, Words into, int index, long bytes) {
        Segments.copy(into.segment(), (long) index * Long.BYTES, source().segment(), sourceOffset() + from, bytes);
    }

    /**
     * Copies bytes from words into this member's destination.
     *
     * @param to where they go, in bytes from the start of the destination
     */
    default void writeDest(long to, Words from, int index, long bytes) {
        Segments.copy(dest().segment(), destOffset() + to, from.segment(), (long) index * Long.BYTES, bytes);
    }

    /**
     * For a reduction or a scan of a few elements, combines the parts in their order, and writes the result to this
     * member's destination. It gives the same bits as the {@link #accumulator}, faster.
     *
     * @param parts each has {@link #count} elements, from the word with that index on
     * @param members how many of the parts to combine; at least 1
     * @return false if it has done nothing, because this call needs the accumulator
     */
    default boolean tryReduce(Words[] parts, int members, int index) {
        return false;
    }

    /**
     * Returns a hash of the kind of collective and of those arguments that must be equal on all members. Unlike
     * {@link #stamp}, it is the same each time that the program repeats the call.
     */
    long signature();

    /**
     * Returns a hash of this call and of all earlier calls on the team. It is new for each call, and two members have
     * the same one only if they have made the same calls.
     *
     * <p>Use it as the value of a flag that says "I have arrived". Flags then never need to be reset. Also, a member
     * that passed different arguments never appears to arrive, so no data are written on its behalf, and the
     * {@link Waiter} fails the job with a message that gives both calls.
     */
    long stamp();

    /**
     * Returns the stream on which a {@linkplain Candidate#streamOrdered stream-ordered} algorithm must enqueue its
     * work.
     */
    Gpu.Stream stream();
}
