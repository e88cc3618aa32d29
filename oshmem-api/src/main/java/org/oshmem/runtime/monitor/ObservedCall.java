package org.oshmem.runtime.monitor;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.spi.Call;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Event;
import org.oshmem.spi.Group;

/** The {@link Event} for a thread's latest call. Each thread reuses one, so that reporting allocates nothing. */
final class ObservedCall implements Event {
    private String name = "";
    private long startNanos;
    private long endNanos;
    private int peer;
    private long bytes;
    private MemorySpace space = MemorySpace.HOST;
    private @Nullable ObservedTeam team;
    private @Nullable Call call;
    private @Nullable Collective collective;
    private String algorithm = "";

    ObservedCall set(String newName, long start, int worldPe, long newBytes, MemorySpace newSpace) {
        endNanos = System.nanoTime();
        name = newName;
        startNanos = start;
        peer = worldPe;
        bytes = newBytes;
        space = newSpace;
        collective = null;
        algorithm = "";
        return this;
    }

    ObservedCall of(ObservedTeam newTeam, Call newCall, Collective kind, String algorithmName) {
        call = newCall;
        team = newTeam;
        collective = kind;
        algorithm = algorithmName;
        return this;
    }

    /**
     * Drops the references to the team. The event lives as long as its thread, and would keep the whole job reachable.
     */
    void forgetTeam() {
        call = null;
        team = null;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public long startNanos() {
        return startNanos;
    }

    @Override
    public long endNanos() {
        return endNanos;
    }

    @Override
    public int peer() {
        return peer;
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public MemorySpace space() {
        return space;
    }

    @Override
    public @Nullable Collective collective() {
        return collective;
    }

    @Override
    public String algorithm() {
        return algorithm;
    }

    @Override
    public Group team() {
        return observed().group();
    }

    private ObservedTeam observed() {
        return requireNonNull(team, "only a collective has a team");
    }

    @Override
    public long teamId() {
        return observed().id();
    }

    @Override
    public long number() {
        return observed().callNumber().getAsLong();
    }

    @Override
    public int root() {
        return isFromRoot() || isToRoot() ? requireNonNull(call).root() : NO_PEER;
    }

    private boolean isFromRoot() {
        return collective == Collective.BROADCAST || collective == Collective.SCATTER;
    }

    private boolean isToRoot() {
        return collective == Collective.GATHER || collective == Collective.REDUCE_TO;
    }

    @Override
    public long bytesFor(int member) {
        int me = team().myPe();
        if (collective == Collective.ALLTOALLV) {
            // On a stream it reports 0, because its counts are in GPU memory.
            Call.Blocks blocks =
                    space == MemorySpace.HOST ? requireNonNull(call).blocks() : null;
            return blocks == null ? 0 : blocks.sourceStart(member + 1) - blocks.sourceStart(member);
        }
        boolean isSent = (!isFromRoot() || root() == me)
                && (!isToRoot() || root() == member)
                && (collective != Collective.INSCAN || member >= me)
                && (collective != Collective.EXSCAN || member > me);
        if (!isSent) {
            return 0;
        } else if (collective == Collective.COLLECT || collective == Collective.GATHER) {
            return blockBytes(me);
        }
        return collective == Collective.SCATTER ? blockBytes(member) : bytes;
    }

    private long blockBytes(int member) {
        Call current = requireNonNull(call);
        return current.blockStart(member + 1) - current.blockStart(member);
    }
}
