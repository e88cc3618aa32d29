package org.oshmem.runtime.device;

import java.util.List;
import java.util.stream.IntStream;
import org.oshmem.runtime.relay.Channel;
import org.oshmem.runtime.relay.Task;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.Call;
import org.oshmem.spi.Group;
import org.oshmem.spi.Spml;

/** Hands an alltoallv to the relay, which reads the counts once the stream has got there. */
record RelayedAlltoallv(Group team, Spml spml, Channel channel) implements Algorithm {
    @Override
    public void run(Call call) {
        List<Task.Member> members = IntStream.range(0, team.nPes())
                .mapToObj(member -> new Task.Member(team.worldPe(member), mappedSource(call, member)))
                .toList();
        Call.Counts counts = call.counts();
        channel.start(
                call.stream(),
                new Task.Alltoallv(
                        members,
                        call.type(),
                        new Task.Array(call.dest().address() + call.destOffset(), call.count()),
                        counts.receive().address() + counts.receiveOffset(),
                        new Task.Array(call.source().address() + call.sourceOffset(), counts.sourceLength()),
                        counts.send().address() + counts.sendOffset(),
                        call.signature()));
        channel.await(call.stream());
    }

    private long mappedSource(Call call, int member) {
        long region = spml.mappedAddress(call.source(), member);
        return region == 0 ? 0 : region + call.sourceOffset();
    }
}
