package org.oshmem.runtime;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.spi.Collective;

/** One team's use of the GPU. */
final class TeamOnDevice {
    private final TeamCore team;
    private final StreamOrder collectives = new StreamOrder();
    private final List<SymmetricRegion> regions = new CopyOnWriteArrayList<>();
    private volatile DeviceTeams.@Nullable Port port;
    private @Nullable AlgorithmTable table;

    TeamOnDevice(TeamCore team) {
        this.team = team;
    }

    void attach(SymmetricRegion region, DeviceTeams.Port newPort) {
        own(region);
        port = newPort;
    }

    void own(SymmetricRegion region) {
        regions.add(region);
    }

    DeviceTeams.Port port(String call) {
        DeviceTeams.Port known = port;
        if (known == null) {
            team.pe.device().kernels(call);
            throw new IllegalStateException(Errors.at(call, team.health)
                    + "the team has no GPU memory: it was being made or closed while the device was opened");
        }
        return known;
    }

    DeviceMessages messages() {
        DeviceMessages messages = port("exchange").messages();
        if (messages == null) {
            throw team.pe.device().teams.noMessages("exchange");
        }
        return messages;
    }

    /** Inside a collective call. */
    AlgorithmTable table() {
        if (table == null) {
            table = team.newTable(MemorySpace.DEVICE);
        }
        return table;
    }

    /** Either kind of algorithm serves either kind of call: where they differ, the host waits for the stream. */
    void run(Collective collective, @Nullable RuntimeStream userStream) {
        CollectiveCall call = team.call;
        AlgorithmTable.Entry entry = table().lookUp(collective, call.bytes());
        RuntimeStream stream = userStream != null ? userStream : team.pe.device().defaultStream;
        stream.follow(collectives);
        call.runOn(stream.queue);
        if (entry.streamOrdered()) {
            stream.awaitRoom(team.waiter());
        } else {
            stream.awaitIdle("a collective whose algorithm blocks", team.waiter());
        }
        entry.algorithm().run(call);
        if (entry.streamOrdered() && userStream == null) {
            stream.awaitIdle("a collective", team.waiter());
        }
    }

    /** The team has been closed. */
    void retire() {
        RuntimeDevice device = team.pe.deviceIfOpen();
        if (device != null && !regions.isEmpty()) {
            device.teams.retire(team, List.copyOf(regions));
        }
    }

    /** The device could not be opened after all, and its regions are gone. */
    void forget() {
        regions.clear();
        port = null;
        table = null;
    }
}
