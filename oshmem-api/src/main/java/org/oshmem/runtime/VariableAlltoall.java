package org.oshmem.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Segments;

/**
 * All-to-all with counts. An ordinary all-to-all of headers comes first: each holds counts, the sender's capacity, and
 * the block itself if it is tiny. Other blocks follow as messages.
 *
 * <p>Every member must learn of any destination that is too short. In a small team each header holds all its sender's
 * counts, so everyone can see that; in a larger one it holds the receiver's alone, and a vote follows.
 */
final class VariableAlltoall {
    private static final int SMALL_TEAM = 4;
    private static final int INLINE_BYTES = 32;

    private final RuntimeTeam team;
    private final Messages messages;
    private final int n;
    private final int me;
    private final boolean seesAll;
    private final long headerWords;
    private final long inline;
    private final View<Long> outgoing;
    private final View<Long> incoming;
    private final MemorySegment out;
    private final MemorySegment in;
    private @Nullable DeviceMessages onDevice;

    VariableAlltoall(RuntimeTeam team, long offset, long pipesOffset) {
        this.team = team;
        this.messages = new Messages(team, pipesOffset, team.waiter(), () -> requireNonNull(onDevice));
        this.n = team.nPes();
        this.me = team.myPe();
        this.seesAll = n <= SMALL_TEAM;
        this.headerWords = headerWords(n);
        this.inline = headerWords * Long.BYTES - INLINE_BYTES;
        this.outgoing = new LocalSpan<>(ElementType.LONG, team.region, offset, n * headerWords);
        this.incoming = new LocalSpan<>(ElementType.LONG, team.region, outgoing.at(outgoing.length), outgoing.length);
        this.out = requireNonNull(outgoing.elements);
        this.in = requireNonNull(incoming.elements);
    }

    private static long headerWords(int n) {
        return 1L + (n <= SMALL_TEAM ? n : 1) + INLINE_BYTES / Long.BYTES;
    }

    static long headerBytes(int n) {
        return 2 * headerWords(n) * n * Long.BYTES;
    }

    static void check(RuntimeTeam team, View<?> dest, long[] recvCounts, View<?> source, long[] sendCounts) {
        Health health = team.health;
        Operands.checkPair("alltoallv", health, requireNonNull(dest, "dest"), requireNonNull(source, "source"), false);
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
        if (dest.elements == null || source.elements == null) {
            Operands.checkApartOnDevice("alltoallv", health, dest, dest.length, source, total);
            return;
        }
        long ahead = dest.elements.address() - source.elements.address();
        if (ahead < total << source.shift
                && -ahead < dest.length << dest.shift
                && total > 0
                && dest.length > 0
                && dest.elements.asOverlappingSlice(source.elements).isPresent()) {
            throw new IllegalArgumentException(Errors.at("alltoallv", health) + "dest and source overlap");
        }
    }

    /** Inside the team's call. */
    void run(View<?> dest, long[] recvCounts, View<?> source, long[] sendCounts) {
        writeHeaders(dest, source, sendCounts);
        team.call.beginStep(
                dest.elements == null ? "alltoallv on device memory" : "alltoallv",
                incoming,
                outgoing,
                headerWords,
                dest.type.toString().hashCode());
        team.run(Collective.ALLTOALL, true, null);
        for (int sender = 0; sender < n; sender++) {
            recvCounts[sender] = count(sender, me);
        }
        checkCapacities();
        if (dest.elements == null) {
            moveOnDevice(dest, recvCounts, source, sendCounts);
        } else {
            moveOnHost(dest, recvCounts, source, sendCounts);
        }
    }

    private void moveOnDevice(View<?> dest, long[] recvCounts, View<?> source, long[] sendCounts) {
        if (onDevice == null) {
            onDevice = team.pe.device().teams.openPipes(team);
        }
        Messages.Batch blocks = messages.newGroup(null);
        long to = 0;
        long from = 0;
        for (int peer = 0; peer < n; to += recvCounts[peer], from += sendCounts[peer], peer++) {
            blocks.add(source, from, sendCounts[peer], peer, true);
            blocks.add(dest, to, recvCounts[peer], peer, false);
        }
        blocks.run();
    }

    private void moveOnHost(View<?> dest, long[] recvCounts, View<?> source, long[] sendCounts) {
        Messages.Batch rest = null;
        long to = 0;
        long from = 0;
        for (int peer = 0; peer < n; to += recvCounts[peer], from += sendCounts[peer], peer++) {
            long bytes = recvCounts[peer] << dest.shift;
            if (peer == me) {
                Segments.copy(
                        requireNonNull(dest.elements),
                        to << dest.shift,
                        requireNonNull(source.elements),
                        from << source.shift,
                        bytes);
                continue;
            }
            if (sendCounts[peer] << source.shift > INLINE_BYTES) {
                rest = rest != null ? rest : messages.newGroup(null);
                rest.add(source, from, sendCounts[peer], peer, true);
            }
            if (bytes > INLINE_BYTES) {
                rest = rest != null ? rest : messages.newGroup(null);
                rest.add(dest, to, recvCounts[peer], peer, false);
            } else {
                Segments.copy(requireNonNull(dest.elements), to << dest.shift, in, header(peer) + inline, bytes);
            }
        }
        if (rest != null) {
            rest.run();
        }
    }

    private long header(int peer) {
        return peer * headerWords * Long.BYTES;
    }

    private void writeHeaders(View<?> dest, View<?> source, long[] sendCounts) {
        MemorySegment headers = Segments.offHeap(out);
        long from = 0;
        for (int peer = 0; peer < n; peer++) {
            long header = header(peer);
            headers.set(JAVA_LONG_UNALIGNED, header, dest.length);
            for (int i = 0; i < (seesAll ? n : 1); i++) {
                headers.set(JAVA_LONG_UNALIGNED, header + (1L + i) * Long.BYTES, sendCounts[seesAll ? i : peer]);
            }
            long bytes = sendCounts[peer] << source.shift;
            if (bytes <= INLINE_BYTES && peer != me && source.elements != null) {
                Segments.copy(headers, header + inline, source.elements, from, bytes);
            }
            from += bytes;
        }
    }

    private long count(int sender, int receiver) {
        return Segments.offHeap(in)
                .get(JAVA_LONG_UNALIGNED, header(sender) + (1L + (seesAll ? receiver : 0)) * Long.BYTES);
    }

    private @Nullable String shortage(int receiver) {
        long needed = 0;
        for (int sender = 0; sender < n; sender++) {
            needed += count(sender, receiver);
        }
        long capacity = Segments.offHeap(in).get(JAVA_LONG_UNALIGNED, header(receiver));
        return needed <= capacity ? null : "dest needs a length of " + needed + ", but has " + capacity;
    }

    private void checkCapacities() {
        String problem = seesAll ? null : team.control().firstProblem(shortage(me));
        for (int receiver = 0; seesAll && problem == null && receiver < n; receiver++) {
            String shortage = shortage(receiver);
            problem = shortage == null ? null : "PE " + team.members.worldPe(receiver) + ": " + shortage;
        }
        if (problem != null) {
            throw new IndexOutOfBoundsException(Errors.at("alltoallv", team.health) + "on " + problem);
        }
    }
}
