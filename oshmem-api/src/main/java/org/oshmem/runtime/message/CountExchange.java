package org.oshmem.runtime.message;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.LocalSpan;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Segments;

/**
 * The first step of an alltoallv: an ordinary all-to-all of headers. A header says where its sender's arrays lie, gives
 * the counts, and holds the block itself if that is tiny.
 *
 * <p>If any member's {@code dest} is too short, all members must throw. In a small team each header holds all of its
 * sender's counts and the length of its {@code dest}, so every member can check every other. In a larger team it holds only
 * what its receiver needs, and the members vote.
 */
final class CountExchange {
    static final int INLINE_BYTES = 32;

    /** The place of arrays that are not both symmetric. */
    static final long NOWHERE = 0;

    private static final int SMALL_TEAM = 4;

    // The words of a header, in any team, in a small one, and in a large one.
    private static final int PLACE = 0;
    private static final int CAPACITY = 1;
    private static final int COUNTS = 2;
    private static final int LARGEST = 1;
    private static final int COUNT = 2;
    private static final int START = 3;

    private final TeamCore team;
    private final int n;
    private final int me;
    private final boolean isSmall;
    private final long headerBytes;

    private record Headers(AbstractSpan<Long> outgoing, AbstractSpan<Long> incoming) {}

    /** A large team makes a region for them in its first call, since they take much memory and it may never need them. */
    private @Nullable Headers headers;

    /** It uses {@link #bytes} of the team's region, from {@code offset} on. */
    CountExchange(TeamCore team, long offset) {
        this.team = team;
        this.n = team.nPes();
        this.me = team.myPe();
        this.isSmall = n <= SMALL_TEAM;
        this.headerBytes = headerBytes(n);
        this.headers = bytes(n) == 0 ? null : headersIn(team.region, offset);
    }

    private Headers headersIn(SymmetricRegion region, long offset) {
        long words = n * headerBytes / Long.BYTES;
        return new Headers(
                new LocalSpan<>(ElementType.LONG, region, offset, words),
                new LocalSpan<>(ElementType.LONG, region, offset + n * headerBytes, words));
    }

    private Headers makeHeaders() {
        team.call.begin("the first alltoallv");
        SymmetricRegion region = team.spml
                .hostTransports()
                .createRegion(team.control, ByteSizes.roundUp(2 * headerBytes * n, ByteSizes.PAGE));
        team.ownHostRegion(region);
        return headersIn(region, 0);
    }

    private MemorySegment outgoingBytes() {
        return requireNonNull(headers).outgoing.elements;
    }

    private MemorySegment incomingBytes() {
        return requireNonNull(headers).incoming.elements;
    }

    private static long headerBytes(int n) {
        return (long) (n <= SMALL_TEAM ? COUNTS + n : START + 1) * Long.BYTES + INLINE_BYTES;
    }

    static long bytes(int n) {
        return n > PipeLayout.MAX_UNPOOLED ? 0 : 2 * headerBytes(n) * n;
    }

    /**
     * Fills {@code recvCounts}.
     *
     * @param place a hash of where the arrays lie, or {@link #NOWHERE}
     * @throws IndexOutOfBoundsException on every member, if a dest is too short
     */
    void run(AbstractSpan<?> dest, long[] recvCounts, AbstractSpan<?> source, long[] sendCounts, long place) {
        if (headers == null) {
            headers = makeHeaders();
        }
        writeHeaders(dest, source, sendCounts, place);
        team.call.beginStep(
                dest.isOnHost ? "alltoallv" : "alltoallv on device memory",
                headers.incoming,
                headers.outgoing,
                headerBytes / Long.BYTES,
                dest.type.toString().hashCode());
        team.runOnHost(Collective.ALLTOALL);
        long needed = 0;
        for (int sender = 0; sender < n; sender++) {
            recvCounts[sender] = word(sender, isSmall ? COUNTS + me : COUNT);
            needed += recvCounts[sender];
        }
        String problem = isSmall ? firstShortage() : team.control.firstProblem(shortage(needed, dest.length));
        if (problem != null) {
            throw new IndexOutOfBoundsException(Errors.at("alltoallv", team.health) + "on " + problem);
        }
    }

    private void writeHeaders(AbstractSpan<?> dest, AbstractSpan<?> source, long[] sendCounts, long place) {
        long largest = 0;
        for (long count : sendCounts) {
            largest = Math.max(largest, count);
        }
        long start = 0;
        for (int peer = 0; peer < n; start += sendCounts[peer++]) {
            setWord(peer, PLACE, place);
            if (isSmall) {
                setWord(peer, CAPACITY, dest.length);
                for (int i = 0; i < n; i++) {
                    setWord(peer, COUNTS + i, sendCounts[i]);
                }
            } else {
                setWord(peer, LARGEST, largest);
                setWord(peer, COUNT, sendCounts[peer]);
                setWord(peer, START, start);
            }
            long bytes = sendCounts[peer] << source.shift;
            if (bytes <= INLINE_BYTES && peer != me && source.isOnHost) {
                Segments.copy(outgoingBytes(), inlineAt(peer), source.elements, start << source.shift, bytes);
            }
        }
    }

    private long inlineAt(int peer) {
        return (peer + 1) * headerBytes - INLINE_BYTES;
    }

    private void setWord(int receiver, int index, long value) {
        Segments.offHeap(outgoingBytes())
                .set(JAVA_LONG_UNALIGNED, receiver * headerBytes + (long) index * Long.BYTES, value);
    }

    private long word(int sender, int index) {
        return Segments.offHeap(incomingBytes())
                .get(JAVA_LONG_UNALIGNED, sender * headerBytes + (long) index * Long.BYTES);
    }

    private @Nullable String firstShortage() {
        for (int receiver = 0; receiver < n; receiver++) {
            long needed = 0;
            for (int sender = 0; sender < n; sender++) {
                needed += word(sender, COUNTS + receiver);
            }
            String shortage = shortage(needed, word(receiver, CAPACITY));
            if (shortage != null) {
                return "PE " + team.members.worldPe(receiver) + ": " + shortage;
            }
        }
        return null;
    }

    private static @Nullable String shortage(long needed, long capacity) {
        return needed <= capacity ? null : "dest needs a length of " + needed + ", but has " + capacity;
    }

    /** The most elements in any member's block for any member. */
    long largest() {
        long largest = 0;
        for (int sender = 0; sender < n; sender++) {
            for (int i = 0; i < (isSmall ? n : 1); i++) {
                largest = Math.max(largest, word(sender, isSmall ? COUNTS + i : LARGEST));
            }
        }
        return largest;
    }

    /** Whether all members have passed the same symmetric arrays. */
    boolean isSymmetric() {
        long mine = word(me, PLACE);
        for (int sender = 0; mine != NOWHERE && sender < n; sender++) {
            if (word(sender, PLACE) != mine) {
                return false;
            }
        }
        return mine != NOWHERE;
    }

    /** The element of that member's source at which its block for this one starts. */
    long startInSourceOf(int sender) {
        long start = isSmall ? 0 : word(sender, START);
        for (int i = 0; isSmall && i < me; i++) {
            start += word(sender, COUNTS + i);
        }
        return start;
    }

    /** Copies another member's block of at most {@link #INLINE_BYTES}. */
    void readInline(int sender, AbstractSpan<?> dest, long to, long bytes) {
        Segments.copy(dest.elements, to, incomingBytes(), inlineAt(sender), bytes);
    }
}
