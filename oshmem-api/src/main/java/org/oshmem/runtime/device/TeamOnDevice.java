package org.oshmem.runtime.device;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.OutOfSymmetricMemoryException;
import org.oshmem.Team;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.StreamTeam;
import org.oshmem.runtime.algorithm.AlgorithmTable;
import org.oshmem.runtime.collective.AlgorithmTables;
import org.oshmem.runtime.collective.DevicePath;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.message.DeviceMessages;
import org.oshmem.runtime.message.Message;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.Waiter;

/** One team's use of the GPU: its memory and algorithms there, and the order of its calls. */
public final class TeamOnDevice {
    private static final long MIN_STAGING_BYTES_PER_MEMBER = 256;

    final TeamCore team;
    final boolean runsKernels;
    final StreamOrder collectives = new StreamOrder();

    private final DeviceSlot slot;
    private final AlgorithmTables tables;
    private final List<SymmetricRegion> regions = new CopyOnWriteArrayList<>();
    private volatile DeviceTeams.@Nullable Port port;
    private @Nullable Sequence sequence;
    private @Nullable AlgorithmTable table;
    private @Nullable SymmetricRegion staging;

    TeamOnDevice(TeamCore team, DeviceSlot slot, AlgorithmTables tables, boolean runsKernels) {
        this.team = team;
        this.slot = slot;
        this.tables = tables;
        this.runsKernels = runsKernels;
    }

    /** Gives a new team its GPU memory, if the device is open. Inside a collective call on the team. */
    public void equip() {
        RuntimeDevice device = slot.ifOpen();
        // On some member, another thread may be opening the device just now.
        if (runsKernels && !team.control.anyOf(device == null) && device != null) {
            device.teams.open(team.control, team.members.all(), this, team.control::allGather);
        }
    }

    /** The path of the team's blocking collectives. */
    public DevicePath blockingCollectives() {
        return new StreamPath(this, () -> slot.get().defaultStream, true);
    }

    /** The path of the team's blocking messages. */
    public DeviceMessages blockingMessages() {
        return new OnTeamPipes() {
            @Override
            public void run(Message[] messages, int count, Waiter waiter) {
                runAndWait(pipes(), messages, count, waiter);
            }
        };
    }

    /** The path of the team's messages on a stream. */
    DeviceMessages messagesOn(RuntimeStream stream) {
        return new OnTeamPipes() {
            @Override
            public void run(Message[] messages, int count, Waiter waiter) {
                // A capture may have begun since the group was started.
                stream.use(team);
                for (int i = 0; i < count; i++) {
                    stream.note(messages[i].span());
                }
                pipes().enqueue(messages, count, stream);
            }
        };
    }

    private abstract class OnTeamPipes implements DeviceMessages {
        @Override
        public void prepare() {
            DevicePipes _ = pipes();
        }
    }

    /** The path of the blocks of a blocking alltoallv: the collectives' pipes, so that they never mix with messages. */
    public DeviceMessages alltoallvMessages() {
        return new DeviceMessages() {
            private @Nullable DevicePipes own;

            @Override
            public void prepare() {
                if (own == null) {
                    GpuKernels _ = slot.get().kernels("alltoallv");
                    own = new DevicePipes(sequence(slot.get().teams).pipes(), collectives);
                }
            }

            @Override
            public void run(Message[] messages, int count, Waiter waiter) {
                runAndWait(requireNonNull(own), messages, count, waiter);
            }
        };
    }

    private void runAndWait(DevicePipes pipes, Message[] messages, int count, Waiter waiter) {
        RuntimeStream stream = slot.get().defaultStream;
        pipes.enqueue(messages, count, stream);
        stream.awaitIdle("run", waiter);
    }

    /** {@link Team#on}, for the team that this belongs to. */
    public StreamTeam on(DeviceStream stream, DeviceTeam owner) {
        return RuntimeStream.of(stream, "on", team.health).viewOf(owner);
    }

    void attach(SymmetricRegion region, DeviceTeams.Port newPort) {
        own(region);
        port = newPort;
    }

    void own(SymmetricRegion region) {
        if (region.space() == MemorySpace.HOST) {
            team.ownHostRegion(region);
        } else {
            regions.add(region);
        }
    }

    DeviceTeams.Port port(String call) {
        DeviceTeams.Port known = port;
        if (known == null) {
            slot.get().kernels(call);
            throw new IllegalStateException(Errors.at(call, team.health)
                    + "the team has no GPU memory: it was being made or closed while the device was opened");
        }
        return known;
    }

    DevicePipes pipes() {
        DevicePipes pipes = port("exchange").pipes();
        if (pipes == null) {
            throw slot.get().teams.noMessages("exchange");
        }
        return pipes;
    }

    private Sequence sequence(DeviceTeams teams) {
        if (sequence == null) {
            sequence = teams.collectivesOf(this);
        }
        return sequence;
    }

    /** Made on first use, inside a collective call. */
    AlgorithmTable table() {
        return table != null ? table : makeTable(slot.get().teams);
    }

    AlgorithmTable makeTable(DeviceTeams teams) {
        table = tables.create(team, MemorySpace.DEVICE, this::own, () -> sequence(teams));
        return table;
    }

    /** The memory through which calls on any spans pass. It is made on first use, inside such a call. */
    SymmetricRegion staging() {
        if (staging == null) {
            team.call.beginSetUp();
            // Allocating may wait for running kernels. Those of the team's earlier calls end only once all members have
            // enqueued them.
            team.control.barrier();
            AlgorithmTable _ = table();
            RuntimeDevice device = slot.get();
            long bytes = Math.max(device.gpu.stagingBytes(), MIN_STAGING_BYTES_PER_MEMBER * team.nPes());
            try {
                staging = device.teams.createRegion(team, bytes);
            } catch (OutOfSymmetricMemoryException e) {
                throw new OutOfSymmetricMemoryException(Errors.at(team.call.toString(), team.health) + "the team needs "
                        + ByteSizes.format(bytes) + " of GPU memory for staging; free some, or use symmetric arrays: "
                        + e.getMessage());
            }
            own(staging);
        }
        return staging;
    }

    /** The team has been closed. */
    void retire() {
        RuntimeDevice device = slot.ifOpen();
        if (device != null && !regions.isEmpty()) {
            device.teams.retire(team, List.copyOf(regions));
        }
    }

    /** The device could not be opened after all, and its regions are gone. */
    void forget() {
        regions.clear();
        port = null;
        sequence = null;
        table = null;
    }
}
