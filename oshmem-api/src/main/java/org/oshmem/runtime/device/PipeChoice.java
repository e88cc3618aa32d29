package org.oshmem.runtime.device;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.mca.Framework;
import org.oshmem.runtime.mca.Registry;
import org.oshmem.runtime.util.LibraryThread;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.GpuTeam;
import org.oshmem.spi.Region;

/** Chooses what carries a team's messages on the GPU: a component that offers to, or else the runtime's own pipes. */
record PipeChoice(Registry registry, Carriers carriers) {
    /** Collective on the team. */
    GpuKernels.Pipes open(Sequence sequence, Supplier<GpuKernels.Pipes> own) {
        sequence.offerOwnPipes(own);
        for (Registry.Answer<Function<GpuTeam, GpuKernels.@Nullable Pipes>> answer : registry.query(
                Framework.SCOLL, (component, settings) -> component.messages(sequence.group(), settings))) {
            if (!answer.offer().isDeclined()) {
                Optional<GpuKernels.Pipes> offered = LibraryThread.adoptingThreads(
                        () -> Optional.ofNullable(answer.offer().take().apply(sequence)));
                List<byte[]> votes = sequence.allGather(new byte[offered.isPresent() ? 1 : 0]);
                if (votes.stream().allMatch(vote -> vote.length != 0)) {
                    return offered.orElseThrow();
                }
            }
        }
        return sequence.ownPipes();
    }

    /** The GPU memory that {@link #own} needs on each member. */
    static long ownBytes(GpuKernels kernels, TeamCore team) {
        return kernels.pipesBytes(Island.largestOf(team), team.members.isWorld());
    }

    /** {@code key} must be the same on all members, and new. */
    GpuKernels.Pipes own(GpuKernels kernels, TeamCore team, Region region, long offset, long key) {
        Island island = new Island(team);
        GpuKernels.Pipes near = kernels.openPipes(island, region, offset, team.members.isWorld());
        if (island.nPes() == team.nPes()) {
            return near;
        }
        return new TwoLevelPipes(team, island, near, requireNonNull(carriers.openChannel(team.id, key)));
    }

    /** Whether {@link #own} can serve that team. */
    boolean canCarry(TeamCore team) {
        return carriers.hasRelay() || Island.largestOf(team) == team.nPes();
    }
}
