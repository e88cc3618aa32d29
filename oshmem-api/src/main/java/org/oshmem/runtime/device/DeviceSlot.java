package org.oshmem.runtime.device;

import static java.util.Objects.requireNonNull;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.collective.AlgorithmTables;
import org.oshmem.runtime.collective.TeamCore;

/** The one place at which a GPU plugs into a PE. It is empty until the program asks for its device. */
public final class DeviceSlot {
    /** Each open team's use of the GPU, which begins once the slot is filled. */
    final Set<TeamOnDevice> teams = ConcurrentHashMap.newKeySet();

    private volatile @Nullable RuntimeDevice device;

    /**
     * Gives a new team its side of the GPU.
     *
     * @param runsKernels false for an active set, which no kernel or message can name
     */
    public TeamOnDevice attach(TeamCore team, AlgorithmTables tables, boolean runsKernels) {
        TeamOnDevice attached = new TeamOnDevice(team, this, tables, runsKernels);
        teams.add(attached);
        team.onRelease(() -> {
            teams.remove(attached);
            attached.retire();
        });
        return attached;
    }

    void fill(RuntimeDevice opened) {
        device = opened;
    }

    @Nullable
    RuntimeDevice ifOpen() {
        return device;
    }

    /** For a call that has been given device memory or a stream, which shows that the device is open. */
    RuntimeDevice get() {
        return requireNonNull(device);
    }

    /** Waits until this PE's streams are empty. Inside a collective call on the world. */
    public void awaitStreams() {
        RuntimeDevice open = device;
        if (open != null) {
            open.awaitStreams();
        }
    }

    /** Frees the GPU memory of the teams that all their members have closed. Inside a collective call on the world. */
    public void reclaimClosedTeams() {
        RuntimeDevice open = device;
        if (open != null) {
            open.teams.reclaim(open::isBusy);
        }
    }

    /** Frees all GPU memory in step with the other PEs. Inside the world's last call. */
    public void freeAll() {
        RuntimeDevice open = device;
        if (open != null) {
            open.carriers.stopRelay();
            open.transports.destroyAllRegions(open.world.control);
        }
    }
}
