package org.oshmem.runtime.message;

import static java.util.Objects.requireNonNull;

import org.oshmem.runtime.collective.SpanCollectives;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.LocalSpan;
import org.oshmem.runtime.memory.Operands;
import org.oshmem.runtime.memory.SymmetricArray;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.util.Hash;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Segments;

/**
 * An all-to-all in which each block has its own size. A {@link CountExchange} comes first. The blocks then go to the team's
 * algorithm if they are on the host, and as messages if they are on a GPU.
 */
public final class VariableAlltoall {
    /** The place of the staging memory, for a {@link CountExchange}. */
    private static final long IN_STAGING = -1;

    private final TeamCore team;
    private final SpanCollectives spans;
    private final Messages messages;
    private final DeviceMessages device;
    private final CountExchange counts;
    private final HostBlocks blocks;
    private final int n;

    /**
     * It uses {@link #headerBytes} of the team's region, from {@code offset} on.
     *
     * @param messages pipes of its own, so that its blocks never mix with the user's messages
     */
    public VariableAlltoall(
            TeamCore team, long offset, SpanCollectives spans, Messages messages, DeviceMessages device) {
        this.team = team;
        this.spans = spans;
        this.messages = messages;
        this.device = device;
        this.counts = new CountExchange(team, offset);
        this.blocks = new HostBlocks(team, counts, () -> messages.newGroup(device));
        this.n = team.nPes();
    }

    public static long headerBytes(int n) {
        return CountExchange.bytes(n);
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
        counts.run(dest, recvCounts, source, sendCounts, placeOf(dest, source));
        if (!dest.isOnHost) {
            device.prepare();
        }
        try {
            long largest = counts.largest();
            if (!dest.isOnHost) {
                moveAllAsMessages(dest, recvCounts, source, sendCounts);
            } else if (team.takesAnySpans(Collective.ALLTOALLV, dest.type, null, largest << dest.shift)
                    || counts.isSymmetric()) {
                blocks.run(dest, recvCounts, source, sendCounts, largest);
            } else {
                moveInPieces(dest, recvCounts, source, sendCounts, largest);
            }
        } catch (RuntimeException | Error e) {
            throw team.health.failBecauseOf(e); // the members cannot finish the call without this one's blocks
        }
    }

    /** The members' slices may differ in length, and still start at the same place. */
    private static long placeOf(AbstractSpan<?> dest, AbstractSpan<?> source) {
        return dest instanceof SymmetricArray<?> to && source instanceof SymmetricArray<?> from
                ? Hash.of(Hash.of(to.region.key(), to.offset), Hash.of(from.region.key(), from.offset)) | 1
                : CountExchange.NOWHERE;
    }

    private void moveAllAsMessages(AbstractSpan<?> dest, long[] recvCounts, AbstractSpan<?> source, long[] sendCounts) {
        MessageBatch group = messages.newGroup(device);
        long to = 0;
        long from = 0;
        for (int peer = 0; peer < n; to += recvCounts[peer], from += sendCounts[peer], peer++) {
            group.add(source, from, sendCounts[peer], peer, true);
            group.add(dest, to, recvCounts[peer], peer, false);
        }
        group.carryOut(messages.monitors);
    }

    /** For an algorithm that needs symmetric arrays. A piece is the same range of each block, and an alltoallv itself. */
    private void moveInPieces(
            AbstractSpan<?> dest, long[] recvCounts, AbstractSpan<?> source, long[] sendCounts, long largest) {
        SymmetricRegion staging = spans.stagingForAlltoallv(dest);
        long half = staging.size() / 2;
        AbstractSpan<?> in = new LocalSpan<>(dest.type, staging, 0, half >> dest.shift);
        AbstractSpan<?> out = new LocalSpan<>(dest.type, staging, half, half >> dest.shift);
        long most = in.length / n;
        long[] sent = new long[n];
        long[] received = new long[n];
        for (long done = 0; done == 0 || done < largest; done += most) {
            long packed = 0;
            long start = 0;
            for (int peer = 0; peer < n; packed += sent[peer], start += sendCounts[peer], peer++) {
                sent[peer] = Math.clamp(sendCounts[peer] - done, 0, most);
                copy(in, packed, source, start + done, sent[peer]);
            }
            counts.run(out, received, in, sent, IN_STAGING);
            blocks.run(out, received, in, sent, counts.largest());
            packed = 0;
            start = 0;
            for (int peer = 0; peer < n; packed += received[peer], start += recvCounts[peer], peer++) {
                copy(dest, start + done, out, packed, received[peer]);
            }
        }
    }

    private static void copy(AbstractSpan<?> dest, long to, AbstractSpan<?> source, long from, long count) {
        if (count > 0) {
            Segments.copy(dest.elements, to << dest.shift, source.elements, from << dest.shift, count << dest.shift);
        }
    }
}
