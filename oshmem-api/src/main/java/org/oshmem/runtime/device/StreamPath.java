package org.oshmem.runtime.device;

import static java.util.Objects.requireNonNull;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.runtime.algorithm.AlgorithmTable;
import org.oshmem.runtime.collective.DevicePath;
import org.oshmem.runtime.collective.StagingSpace;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.spi.Collective;

/**
 * Puts a team's collectives, and the copies to and from its staging memory, on one stream. An algorithm that blocks
 * serves a call on a stream too, and one that enqueues serves a blocking call: where they differ, the host waits for the
 * stream.
 */
final class StreamPath implements DevicePath {
    private final TeamOnDevice onDevice;
    private final TeamCore team;

    /** Asked at each call, since a team's blocking path is made before the device is open. */
    private final Supplier<RuntimeStream> stream;

    private final boolean completes;

    StreamPath(TeamOnDevice onDevice, Supplier<RuntimeStream> stream, boolean completes) {
        this.onDevice = onDevice;
        this.team = onDevice.team;
        this.stream = stream;
        this.completes = completes;
    }

    @Override
    public boolean run(Collective collective) {
        try {
            RuntimeStream target = stream.get();
            target.follow(onDevice.collectives);
            if (start(collective, target) && completes) {
                target.awaitIdle("a collective", team.waiter);
            }
            return completes;
        } catch (RuntimeException | Error e) {
            throw team.health.failBecauseOf(e); // the members cannot finish the call without this one
        }
    }

    /** Runs the algorithm for the call or piece that has begun. Returns whether that has only enqueued its work. */
    private boolean start(Collective collective, RuntimeStream target) {
        AlgorithmTable.Entry entry = onDevice.table().lookUp(collective, team.call);
        team.call.runOn(target.queue);
        if (entry.streamOrdered()) {
            target.awaitRoom(team.waiter);
        } else {
            target.awaitIdle("a collective whose algorithm blocks", team.waiter);
        }
        entry.algorithm().run(team.call);
        return entry.streamOrdered();
    }

    @Override
    public boolean completes() {
        return completes;
    }

    @Override
    public StagingSpace staging() {
        return new Pieces();
    }

    /** All of a team's streams share its staging memory. The order of its collectives keeps them from meeting there. */
    private final class Pieces implements StagingSpace {
        @Override
        public void begin(Collective kind, ElementType<?> type, @Nullable Op op, long blockBytes) {
            SymmetricRegion _ = region();
            RuntimeStream target = stream.get();
            if (mayBlock(kind, type, op, blockBytes) && target.queue.isCapturing()) {
                throw new IllegalStateException(Errors.at(kind.toString(), team.health)
                        + "the stream is being captured, but the team has no algorithm for this call that only"
                        + " enqueues work; make the call outside the capture, or select scoll device for it");
            }
            target.follow(onDevice.collectives);
        }

        /** Whether the algorithm for a piece of at most so many bytes may be one that blocks. */
        private boolean mayBlock(Collective kind, ElementType<?> type, @Nullable Op op, long bytes) {
            AlgorithmTable.Entry entry = onDevice.table().lookUp(kind, type, op, 0);
            while (entry.streamOrdered() && entry.maxBytes() < bytes) {
                entry = requireNonNull(entry.larger());
            }
            return !entry.streamOrdered();
        }

        @Override
        public SymmetricRegion region() {
            return onDevice.staging();
        }

        @Override
        public void copy(
                AbstractSpan<?> dest,
                long destOffset,
                long destStride,
                AbstractSpan<?> source,
                long sourceOffset,
                long sourceStride,
                long rowBytes,
                long rows) {
            if (rowBytes != 0 && rows != 0) {
                RuntimeStream target = stream.get();
                target.awaitRoom(team.waiter);
                target.queue.copyStrided(
                        dest.address + destOffset,
                        destStride,
                        source.address + sourceOffset,
                        sourceStride,
                        rowBytes,
                        rows);
            }
        }

        @Override
        public void run(Collective kind) {
            boolean _ = start(kind, stream.get());
        }

        @Override
        public void end() {
            if (completes) {
                stream.get().awaitIdle("a collective", team.waiter);
            }
        }
    }
}
