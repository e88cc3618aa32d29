package org.oshmem.runtime.device;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.oshmem.MessageGroup;
import org.oshmem.Op;
import org.oshmem.Symmetric;
import org.oshmem.SymmetricLongs;
import org.oshmem.device.StreamTeam;
import org.oshmem.runtime.collective.Collectives;
import org.oshmem.runtime.collective.TeamCore;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.memory.LongArray;
import org.oshmem.runtime.memory.Operands;
import org.oshmem.runtime.memory.SymmetricArray;
import org.oshmem.runtime.message.DeviceMessages;
import org.oshmem.spi.Collective;

/** A team's calls, enqueued on one stream. */
final class TeamOnStream implements StreamTeam {
    private final DeviceTeam owner;
    private final TeamCore team;
    private final RuntimeStream stream;
    private final Collectives collectives;
    private final DeviceMessages messagePath;

    /** The latest group, which serves again when the team reuses the group inside it. */
    private @Nullable MessagesOnStream spare;

    TeamOnStream(DeviceTeam owner, RuntimeStream stream) {
        TeamOnDevice onDevice = owner.onDevice();
        this.owner = owner;
        this.team = onDevice.team;
        this.stream = stream;
        this.collectives = owner.collectives().through(collective -> {
            onDevice.enqueue(collective, stream, false);
            return false;
        });
        this.messagePath = onDevice.messagesOn(stream);
    }

    private void open(String call) {
        stream.open(call).use(team);
        team.checkOpen(call);
    }

    /** Checks what is special to a stream, and returns the collectives that check the rest. */
    private Collectives checked(String call, Symmetric<?> dest, Symmetric<?> source) {
        SymmetricArray<?> to = (SymmetricArray<?>) requireNonNull(dest, "dest");
        SymmetricArray<?> from = (SymmetricArray<?>) requireNonNull(source, "source");
        open(call);
        if (to.isOnHost || from.isOnHost) {
            throw Operands.wrongSpace(call, team.health, to, from, "on a stream, both must be on the device");
        }
        stream.note(to);
        stream.note(from);
        return collectives;
    }

    @Override
    public void barrier() {
        open("barrier");
        team.enter("barrier");
        try {
            team.call.begin("a barrier on a stream");
            owner.onDevice().enqueue(Collective.BARRIER, stream, false);
        } finally {
            team.exit();
        }
    }

    @Override
    public <T> void broadcast(Symmetric<T> dest, Symmetric<T> source, long count, int root) {
        checked("broadcast", dest, source).broadcast(dest, source, count, root, true);
    }

    @Override
    public <T> void fcollect(Symmetric<T> dest, Symmetric<T> source, long count) {
        checked("fcollect", dest, source).fcollect(dest, source, count);
    }

    @Override
    public <T> long collect(Symmetric<T> dest, Symmetric<T> source, long count) {
        return checked("collect", dest, source).collect(dest, source, count);
    }

    private <T> void reduction(
            String name, Collective kind, Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        checked(name, dest, source).reduction(name, kind, op, dest, source, count);
    }

    @Override
    public <T> void reduce(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        reduction("reduce", Collective.REDUCE, op, dest, source, count);
    }

    @Override
    public <T> void reduceScatter(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        reduction("reduceScatter", Collective.REDUCE_SCATTER, op, dest, source, count);
    }

    @Override
    public <T> void inscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        reduction("inscan", Collective.INSCAN, op, dest, source, count);
    }

    @Override
    public <T> void exscan(Op op, Symmetric<T> dest, Symmetric<T> source, long count) {
        reduction("exscan", Collective.EXSCAN, op, dest, source, count);
    }

    @Override
    public <T> void alltoall(Symmetric<T> dest, Symmetric<T> source, long count) {
        checked("alltoall", dest, source).alltoalls("alltoall", dest, source, 1, 1, count);
    }

    @Override
    public <T> void alltoalls(Symmetric<T> dest, Symmetric<T> source, long destStride, long sourceStride, long count) {
        checked("alltoalls", dest, source).alltoalls("alltoalls", dest, source, destStride, sourceStride, count);
    }

    @Override
    public <T> void alltoallv(
            Symmetric<T> dest, SymmetricLongs recvCounts, Symmetric<T> source, SymmetricLongs sendCounts) {
        String name = "alltoallv";
        Health health = team.health;
        int n = team.nPes();
        SymmetricArray<T> to = (SymmetricArray<T>) dest;
        SymmetricArray<T> from = (SymmetricArray<T>) source;
        LongArray received = (LongArray) recvCounts;
        LongArray sent = (LongArray) sendCounts;
        checked(name, dest, source);
        Operands.checkPair(name, health, to, from);
        stream.use(name, "recvCounts", received).checkRange(name, "recvCounts", health, 0, n);
        stream.use(name, "sendCounts", sent).checkRange(name, "sendCounts", health, 0, n);
        Operands.checkApartOnDevice(name, health, to, to.length, from, from.length);
        Operands.checkApartOnDevice(name, health, to, to.length, sent, n);
        Operands.checkApartOnDevice(name, health, to, to.length, received, n);
        Operands.checkApartOnDevice(name, health, received, n, from, from.length);
        Operands.checkApartOnDevice(name, health, received, n, sent, n);
        collectives.alltoallv(to, received, from, sent);
    }

    @Override
    public MessageGroup exchange() {
        open("exchange");
        MessageGroup group = owner.messages().newGroup(messagePath);
        MessagesOnStream known = spare;
        if (known == null || known.group() != group) {
            known = new MessagesOnStream(group, stream);
            spare = known;
        }
        return known;
    }
}
