package org.oshmem.runtime.message;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.LocalSpan;
import org.oshmem.runtime.memory.Operands;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Segments;

/**
 * An all-to-all in which each block has its own size. It starts with an ordinary all-to-all of headers. A header holds
 * the length of its sender's {@code dest}, the counts, and the block itself if that is tiny. Larger blocks follow as
 * messages.
 *
 * <p>If any member's {@code dest} is too short, all members must throw. In a small team each header holds all of its
 * sender's counts, so every member can check every other. In a larger team it holds only the receiver's count, and the
 * members vote.
 */
public final class VariableAlltoall {
    private static final int SMALL_TEAM = 4;
    private static final int INLINE_BYTES = 32;

    private final TeamCore team;
    private final Messages messages;
    private final int n;
    private final int me;
    private final boolean headersHoldAllCounts;
    private final long headerWords;
    private final long inlineOffset;
    private final AbstractSpan<Long> outgoing;
    private final AbstractSpan<Long> incoming;
    private final MemorySegment outgoingBytes;
    private final MemorySegment incomingBytes;
    private final DeviceMessages device;

    /**
     * It uses {@link #headerBytes} of the team's region, from {@code offset} on.
     *
     * @param messages pipes of its own, so that its blocks never mix with the user's messages
     */
    public VariableAlltoall(TeamCore team, long offset, Messages messages, DeviceMessages device) {
        this.team = team;
        this.messages = messages;
        this.device = device;
        this.n = team.nPes();
        this.me = team.myPe();
        this.headersHoldAllCounts = n <= SMALL_TEAM;
        this.headerWords = headerWords(n);
        this.inlineOffset = headerWords * Long.BYTES - INLINE_BYTES;
        this.outgoing = new LocalSpan<>(ElementType.LONG, team.region, offset, n * headerWords);
        this.incoming = new LocalSpan<>(ElementType.LONG, team.region, outgoing.at(outgoing.length), outgoing.length);
        this.outgoingBytes = outgoing.elements;
        this.incomingBytes = incoming.elements;
    }

    private static long headerWords(int n) {
        return 1L + (n <= SMALL_TEAM ? n : 1) + INLINE_BYTES / Long.BYTES;
    }

    public static long headerBytes(int n) {
        return 2 * headerWords(n) * n * Long.BYTES;
    }

    public static void check(
            TeamCore team, AbstractSpan<?> dest, long[] recvCounts, AbstractSpan<?> source, long[] sendCounts) {
        Health health = team.health;
        team.checkOpen("alltoallv");
        Operands.checkPair("alltoallv", health, requireNonNull(dest, "dest"), requireNonNull(source, "source"));
        dest.checkWritable("alltoallv", health);
        if (sendCounts.length != team.nPes() || recvCounts.length != team.nPes() || sendCounts == recvCounts) {
            throw new IllegalArgumentException(
                    Errors.at("alltoallv", health) + "sendCounts and recvCounts have lengths " + sendCounts.length
                            + " and " + recvCounts.length + "; they must be two arrays of " + team.nPes());
        }
        long total = 0;
        for (long count : sendCounts) {
            source.checkRange("alltoallv", "source", health, total, count);
            total += count;
        }
        if (Operands.overlap(dest, dest.length, source, total)) {
            throw new IllegalArgumentException(Errors.at("alltoallv", health) + "dest and source overlap");
        }
    }

    /** Runs the exchange, inside a collective call on the team whose arguments have passed {@link #check}. */
    public void run(AbstractSpan<?> dest, long[] recvCounts, AbstractSpan<?> source, long[] sendCounts) {
        writeHeaders(dest, source, sendCounts);
        team.call.beginStep(
                dest.isOnHost ? "alltoallv" : "alltoallv on device memory",
                incoming,
                outgoing,
                headerWords,
                dest.type.toString().hashCode());
        team.runOnHost(Collective.ALLTOALL);
        for (int sender = 0; sender < n; sender++) {
            recvCounts[sender] = count(sender, me);
        }
        checkCapacities();
        if (!dest.isOnHost) {
            device.prepare();
        }
        try {
            if (dest.isOnHost) {
                moveOnHost(dest, recvCounts, source, sendCounts);
            } else {
                moveAllAsMessages(dest, recvCounts, source, sendCounts);
            }
        } catch (RuntimeException | Error e) {
            throw team.health.failBecauseOf(e); // the members cannot finish the call without this one's blocks
        }
    }

    private void moveAllAsMessages(AbstractSpan<?> dest, long[] recvCounts, AbstractSpan<?> source, long[] sendCounts) {
        MessageBatch blocks = messages.newGroup(device);
        long to = 0;
        long from = 0;
        for (int peer = 0; peer < n; to += recvCounts[peer], from += sendCounts[peer], peer++) {
            blocks.add(source, from, sendCounts[peer], peer, true);
            blocks.add(dest, to, recvCounts[peer], peer, false);
        }
        blocks.carryOut();
    }

    private void moveOnHost(AbstractSpan<?> dest, long[] recvCounts, AbstractSpan<?> source, long[] sendCounts) {
        MessageBatch largeBlocks = null;
        long to = 0;
        long from = 0;
        for (int peer = 0; peer < n; to += recvCounts[peer], from += sendCounts[peer], peer++) {
            long bytes = recvCounts[peer] << dest.shift;
            if (peer == me) {
                Segments.copy(dest.elements, to << dest.shift, source.elements, from << source.shift, bytes);
                continue;
            }
            if (sendCounts[peer] << source.shift > INLINE_BYTES) {
                largeBlocks = largeBlocks != null ? largeBlocks : messages.newGroup(device);
                largeBlocks.add(source, from, sendCounts[peer], peer, true);
            }
            if (bytes > INLINE_BYTES) {
                largeBlocks = largeBlocks != null ? largeBlocks : messages.newGroup(device);
                largeBlocks.add(dest, to, recvCounts[peer], peer, false);
            } else {
                Segments.copy(dest.elements, to << dest.shift, incomingBytes, header(peer) + inlineOffset, bytes);
            }
        }
        if (largeBlocks != null) {
            largeBlocks.carryOut();
        }
    }

    private long header(int peer) {
        return peer * headerWords * Long.BYTES;
    }

    private void writeHeaders(AbstractSpan<?> dest, AbstractSpan<?> source, long[] sendCounts) {
        MemorySegment headers = Segments.offHeap(outgoingBytes);
        long from = 0;
        for (int peer = 0; peer < n; peer++) {
            long header = header(peer);
            headers.set(JAVA_LONG_UNALIGNED, header, dest.length);
            for (int i = 0; i < (headersHoldAllCounts ? n : 1); i++) {
                headers.set(
                        JAVA_LONG_UNALIGNED,
                        header + (1L + i) * Long.BYTES,
                        sendCounts[headersHoldAllCounts ? i : peer]);
            }
            long bytes = sendCounts[peer] << source.shift;
            if (bytes <= INLINE_BYTES && peer != me && source.isOnHost) {
                Segments.copy(headers, header + inlineOffset, source.elements, from, bytes);
            }
            from += bytes;
        }
    }

    private long count(int sender, int receiver) {
        return Segments.offHeap(incomingBytes)
                .get(JAVA_LONG_UNALIGNED, header(sender) + (1L + (headersHoldAllCounts ? receiver : 0)) * Long.BYTES);
    }

    private @Nullable String shortage(int receiver) {
        long needed = 0;
        for (int sender = 0; sender < n; sender++) {
            needed += count(sender, receiver);
        }
        long capacity = Segments.offHeap(incomingBytes).get(JAVA_LONG_UNALIGNED, header(receiver));
        return needed <= capacity ? null : "dest needs a length of " + needed + ", but has " + capacity;
    }

    private void checkCapacities() {
        String problem = headersHoldAllCounts ? null : team.control.firstProblem(shortage(me));
        for (int receiver = 0; headersHoldAllCounts && problem == null && receiver < n; receiver++) {
            String shortage = shortage(receiver);
            problem = shortage == null ? null : "PE " + team.members.worldPe(receiver) + ": " + shortage;
        }
        if (problem != null) {
            throw new IndexOutOfBoundsException(Errors.at("alltoallv", team.health) + "on " + problem);
        }
    }
}
