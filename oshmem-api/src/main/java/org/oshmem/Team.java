package org.oshmem;

import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.StreamTeam;

/**
 * PEs that make collective calls together: every member makes the same calls in the same order, with the same
 * arguments. Calls that differ fail the job, with a message that gives both.
 *
 * <p>Collectives need no barrier around them. One touches a PE's arrays only while that PE is inside the call, and on
 * return {@code dest} is final and {@code source} is free. A put, get or atomic that follows a collective finds it finished on the target too, save after a {@link #broadcast}, which may return before the target has entered. The two arrays must be in the same memory space and must not
 * share an element.
 */
public interface Team extends AutoCloseable {
    /** This PE's number in the team, from 0. */
    int myPe();

    /** The number of members. */
    int nPes();

    /** The number in {@code other} of this team's member {@code pe}; -1 if either team has no such PE. */
    int translatePe(int pe, Team other);

    /**
     * Makes a team whose member {@code i} is this team's {@code start + i * stride}. Collective on this team. The stride
     * may be negative, and 0 if the size is 1.
     *
     * @return the new team, or nothing on a PE that is not in it
     */
    Optional<Team> splitStrided(int start, int stride, int size);

    /** Lays the members out in rows of {@code xRange}, and makes a team of each row and each column. Collective. */
    TeamGrid split2d(int xRange);

    /** Makes a context whose PE numbers are this team's. Not collective. */
    Context createContext(ContextOption... options);

    /** {@link Shmem#ptr} by a member's number. */
    Optional<MemorySegment> ptr(Symmetric<?> array, int pe);

    /** Destroys the team, with its contexts and aggregators. Collective, though it may not wait for the others. The world and shared teams refuse. */
    @Override
    void close();

    /** Waits for every member. Plain stores become visible, but puts are not completed. */
    void sync();

    /** Completes this PE's operations on the default context, then waits for every member. */
    void barrier();

    /** Copies the root's {@code source} to {@code dest} on every member, the root too. The two may be the same. */
    <T> void broadcast(Symmetric<T> dest, Symmetric<T> source, long count, int root);

    /** Puts member {@code k}'s {@code count} elements at {@code k * count} in {@code dest}, on every member. */
    <T> void fcollect(Symmetric<T> dest, Symmetric<T> source, long count);

    /**
     * {@link #fcollect} with a count for each member. The blocks are packed in the members' order.
     *
     * @return the elements that {@code dest} received
     * @throws IndexOutOfBoundsException on every member, with the length needed, if {@code dest} is too short
     */
    <T> long collect(Symmetric<T> dest, Symmetric<T> source, long count);

    /**
     * Combines the members' sources element by element, into {@code dest} on every member. The two arrays may be the
     * same. Every member gets the same bits, and so does every run with the same settings.
     */
    <T> void reduce(Op op, Symmetric<T> dest, Symmetric<T> source, long count);

    /** Reduces {@code nPes() * count} elements, and gives member {@code k} block {@code k} of the result. */
    <T> void reduceScatter(Op op, Symmetric<T> dest, Symmetric<T> source, long count);

    /** Gives member {@code k} the reduction over members 0 to {@code k}. The arrays may be the same. Not for {@link Op#AVG}. */
    <T> void inscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count);

    /** {@link #inscan} over members 0 to {@code k - 1}. Member 0 gets zeros, whatever the operation. */
    <T> void exscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count);

    /**
     * {@link #alltoall} with a count for each pair of members, between any spans of one memory space. Blocks are packed in the
     * members' order, in both spans.
     *
     * @param recvCounts filled in with what each member sent here
     * @throws IndexOutOfBoundsException on every member, with the length needed, if any {@code dest} is too short; only
     *     {@code recvCounts} is written then
     */
    <T> void alltoallv(Span<T> dest, long[] recvCounts, Span<T> source, long[] sendCounts);

    /** Starts a group of messages between members. Not collective. */
    MessageGroup exchange();

    /** Makes an aggregator for items of 1 to 64 words of 64 bits. Collective. */
    Aggregator aggregator(int itemWords);

    /** This team's collectives as calls that return at once. */
    NonBlockingTeam nonBlocking();

    /**
     * Sends block {@code j} of {@code source} to member {@code j}, where it becomes block {@link #myPe} of
     * {@code dest}.
     *
     * @param count the elements in one block
     */
    <T> void alltoall(Symmetric<T> dest, Symmetric<T> source, long count);

    /**
     * {@link #alltoall} with gaps: on member {@code j}, {@code dest[(i * count + k) * destStride]} becomes member
     * {@code i}'s {@code source[(j * count + k) * sourceStride]}. The gaps are untouched. Strides are 1 or more.
     */
    <T> void alltoalls(Symmetric<T> dest, Symmetric<T> source, long destStride, long sourceStride, long count);

    /** This team's collectives on device arrays, in the order of {@code stream}. */
    StreamTeam on(DeviceStream stream);
}
