package org.oshmem.runtime.device;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.relay.Channel;
import org.oshmem.runtime.util.Log;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.GpuTeam;
import org.oshmem.spi.Group;
import org.oshmem.spi.Waiter;

/** A team's collectives on the GPU, or its messages, as components see them. */
final class Sequence implements GpuTeam {
    /** An all-gather among the team's members. */
    interface Gather {
        List<byte[]> allGather(byte[] mine);
    }

    private final TeamCore team;
    private final Gpu gpu;
    private final Carriers carriers;
    private final Gather gather;
    private final Function<Sequence, GpuKernels.Pipes> pipeOpener;
    private final Map<Class<?>, Resource> resources = new HashMap<>();
    private GpuKernels.@Nullable Pipes pipes;
    private boolean isOpeningPipes;
    private @Nullable Supplier<GpuKernels.Pipes> ownOpener;
    private GpuKernels.@Nullable Pipes ownPipes;
    private @Nullable SidePipes sidePipes;
    private @Nullable Algorithm alltoallv;

    Sequence(
            TeamCore team, Gpu gpu, Carriers carriers, Gather gather, Function<Sequence, GpuKernels.Pipes> pipeOpener) {
        this.team = team;
        this.gpu = gpu;
        this.carriers = carriers;
        this.gather = gather;
        this.pipeOpener = pipeOpener;
    }

    @Override
    public Group group() {
        return team;
    }

    @Override
    public boolean isWorld() {
        return team.id == TeamCore.WORLD;
    }

    @Override
    public Gpu gpu() {
        return gpu;
    }

    @Override
    public Waiter waiter() {
        return team.waiter;
    }

    @Override
    public void warn(String message) {
        Log.warn(message);
    }

    @Override
    public List<byte[]> allGather(byte[] mine) {
        return gather.allGather(mine);
    }

    @Override
    public <T extends Resource> T resource(Class<T> type, Supplier<T> maker) {
        T resource = type.cast(resources.get(type));
        if (resource == null) {
            resource = requireNonNull(maker.get());
            resources.put(type, resource);
            carriers.hold(team.id, resource);
        }
        return resource;
    }

    @Override
    public GpuKernels.Pipes pipes() {
        if (pipes == null) {
            if (isOpeningPipes) {
                throw new IllegalStateException("a component that sets up a team's pipes cannot ask for them");
            }
            isOpeningPipes = true;
            try {
                pipes = pipeOpener.apply(this);
            } finally {
                isOpeningPipes = false;
            }
        }
        return pipes;
    }

    /** Says how to make the runtime's own pipes. It is called as {@link #pipes} are opened. */
    void offerOwnPipes(Supplier<GpuKernels.Pipes> opener) {
        ownOpener = opener;
    }

    GpuKernels.Pipes ownPipes() {
        if (ownPipes == null) {
            ownPipes = requireNonNull(ownOpener).get();
        }
        return ownPipes;
    }

    @Override
    public SidePipes sidePipes() {
        if (sidePipes == null && !carriers.hasRelay() && ownOpener == null) {
            GpuKernels.Pipes _ = pipes(); // a component may ask for the side pipes in there
        }
        if (sidePipes == null) {
            sidePipes = carriers.hasRelay() ? openRelayedPipes() : new PipesInTurn(ownPipes());
        }
        return sidePipes;
    }

    /** The team's own keys will not do: while the GPU is opened, another thread may be in a call on the team. */
    private SidePipes openRelayedPipes() {
        byte[] mine = new byte[Long.BYTES];
        ThreadLocalRandom.current().nextBytes(mine);
        long id = ByteBuffer.wrap(allGather(mine).getFirst()).getLong();
        return new RelayedPipes(
                team,
                requireNonNull(carriers.openChannel(team.id, id)),
                requireNonNull(carriers.openChannel(team.id, ~id)));
    }

    @Override
    public @Nullable Algorithm relayedAlltoallv() {
        if (alltoallv == null) {
            Channel channel = carriers.openChannel(team.id, team.control.nextKey());
            alltoallv = channel == null ? null : new RelayedAlltoallv(team, team.spml, channel);
        }
        return alltoallv;
    }
}
