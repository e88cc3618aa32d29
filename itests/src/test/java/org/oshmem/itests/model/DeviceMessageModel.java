package org.oshmem.itests.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.oshmem.MessageGroup;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricInts;
import org.oshmem.Team;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceGraph;
import org.oshmem.device.DeviceStream;
import org.oshmem.itests.support.TestJob;
import org.oshmem.testkit.model.Bytes;

/** Random groups of messages in device memory, back to back on the same arrays, compared with what was sent. */
public final class DeviceMessageModel {
    private record Message(long seed, int at, int ints) {}

    private DeviceMessageModel() {}

    private static List<Message> plan(int round, int from, int to, int room) {
        Random random = new Random(round * 10_007L + from * 101L + to);
        int count = round % 8 == 7 ? 200 : random.nextInt(round % 2 == 0 ? 2 : 12);
        int share = room / Math.max(count, 1);
        return IntStream.range(0, count)
                .mapToObj(i -> new Message(
                        random.nextLong(),
                        i * share + random.nextInt(2),
                        random.nextInt(6) == 0 ? 0 : random.nextInt(1 + ((share - 2) >> (random.nextInt(3) * 5)))))
                .toList();
    }

    /** Collective on the world; {@code team} may be null. There is room for so many ints to and from each member. */
    public static void check(Shmem shmem, Team team, int room, int rounds) {
        Device gpu = shmem.device();
        SymmetricInts out = gpu.mallocInts((long) shmem.nPes() * room), in = gpu.mallocInts(out.length());
        try (DeviceStream stream = gpu.createStream()) {
            for (int round = 0; team != null && round < rounds; round++) {
                checkRound(team, gpu, stream, out, in, round, room);
            }
        }
        shmem.free(in);
        shmem.free(out);
    }

    private static void checkRound(
            Team team, Device gpu, DeviceStream stream, SymmetricInts out, SymmetricInts in, int round, int room) {
        int me = team.myPe();
        Random own = new Random(round * 31L + me);
        byte[] sent = new byte[4 * (int) out.length()], expected = Bytes.random(round, me, sent.length);
        Bytes.write(in, expected);
        List<Consumer<MessageGroup>> steps = new ArrayList<>();
        for (int peer = 0; peer < team.nPes(); peer++) {
            int member = peer, base = peer * room;
            for (Message message : plan(round, me, peer, room)) {
                System.arraycopy(
                        Bytes.random(message.seed, 0, 4 * message.ints),
                        0,
                        sent,
                        4 * (base + message.at),
                        4 * message.ints);
                Span<Integer> span = perhapsWrapped(out.slice(base + message.at, message.ints), gpu, own);
                steps.add(group -> group.send(span, member));
            }
            for (Message message : plan(round, peer, me, room)) {
                System.arraycopy(
                        Bytes.random(message.seed, 0, 4 * message.ints),
                        0,
                        expected,
                        4 * (base + message.at),
                        4 * message.ints);
                Span<Integer> span = perhapsWrapped(in.slice(base + message.at, message.ints), gpu, own);
                steps.add(group -> group.recv(span, member));
            }
        }
        Bytes.write(out, sent);
        Consumer<MessageGroup> run = group -> {
            steps.forEach(step -> step.accept(group));
            group.run();
        };
        TestJob.dawdle(own);
        switch (own.nextInt(3)) {
            case 0 -> run.accept(team.exchange());
            case 1 -> run.accept(team.on(stream).exchange());
            default -> {
                try (DeviceGraph graph =
                        stream.capture(() -> run.accept(team.on(stream).exchange()))) {
                    graph.launch(stream);
                }
            }
        }
        stream.synchronize();
        out.fill(0); // a peer that still read it would get these
        Bytes.expect(Bytes.read(in), expected, "round " + round);
    }

    private static Span<Integer> perhapsWrapped(SymmetricInts array, Device gpu, Random own) {
        return own.nextInt(3) == 0 ? gpu.wrapInts(array.deviceAddress(), array.length()) : array;
    }
}
