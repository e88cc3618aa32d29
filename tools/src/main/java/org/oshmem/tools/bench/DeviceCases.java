package org.oshmem.tools.bench;

import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.oshmem.MessageGroup;
import org.oshmem.Op;
import org.oshmem.SymmetricDoubles;
import org.oshmem.SymmetricLongs;
import org.oshmem.device.DeviceGraph;
import org.oshmem.device.StreamTeam;

/** The cases on device arrays. A batch enqueues its iterations on the PE's stream, then waits for the stream. */
final class DeviceCases {
    private static final int CALLS_IN_GRAPH = 20;

    static final List<Case> ALL = List.of(
            Case.sized("memcpy", DeviceCases::memcpy),
            Case.sized("alltoall", row -> alltoalls(row, 1, 1)),
            new Case(
                    "alltoall_graph",
                    Case.EVERY_SIZE,
                    CALLS_IN_GRAPH,
                    row -> alltoalls(row, 1, 1).replayed()),
            Case.sized("alltoall_blocking", CollectiveCases.Alltoall::new),
            Case.sized("alltoalls", row -> alltoalls(row, Buffers.DEST_STRIDE, Buffers.SOURCE_STRIDE)),
            Case.sized("alltoallv", DeviceCases::alltoallv),
            Case.sized("exchange", DeviceCases::exchange),
            new Case(
                    "exchange_graph",
                    Case.EVERY_SIZE,
                    CALLS_IN_GRAPH,
                    row -> exchange(row).replayed()),
            new Case(
                    "barrier", 0, 1, row -> new Enqueued(row, row.shmem.world().on(row.stream())::barrier, () -> true)),
            Case.sized("reduce", DeviceCases::reduce),
            Case.sized("reduce_scatter", DeviceCases::reduceScatter),
            Case.sized("broadcast", DeviceCases::broadcast),
            Case.sized("fcollect", DeviceCases::fcollect));

    private DeviceCases() {}

    private record Enqueued(Buffers row, Runnable call, BooleanSupplier check) implements Case.Row {
        @Override
        public void run(long iterations) {
            for (long i = 0; i < iterations; i++) {
                call.run();
            }
            row.stream().synchronize();
        }

        @Override
        public boolean isRight() {
            return check.getAsBoolean();
        }

        Enqueued replayed() {
            DeviceGraph graph =
                    row.graph(() -> IntStream.range(0, CALLS_IN_GRAPH).forEach(_ -> call.run()));
            return new Enqueued(row, () -> graph.launch(row.stream()), check);
        }
    }

    /**
     * The baseline for an all-to-all: PE 0 copies as many bytes within the device as all PEs together would exchange.
     */
    private static Enqueued memcpy(Buffers row) {
        SymmetricDoubles dest = row.dest(row.words * row.nPes * row.nPes);
        SymmetricDoubles source = row.source(dest.length());
        return row.me == 0
                ? new Enqueued(
                        row,
                        () -> row.stream().copy(dest, source, source.length()),
                        () -> Buffers.holdsSourceOf(0, dest))
                : new Enqueued(row, () -> {}, () -> true);
    }

    private static Enqueued alltoalls(Buffers row, int destStride, int sourceStride) {
        SymmetricDoubles dest = row.dest(row.nPes * row.words * destStride);
        SymmetricDoubles source = row.source(row.nPes * row.words * sourceStride);
        StreamTeam world = row.shmem.world().on(row.stream());
        return new Enqueued(
                row,
                () -> world.alltoalls(dest, source, destStride, sourceStride, row.words),
                () -> row.holdsAlltoall(dest, destStride, sourceStride));
    }

    private static Enqueued alltoallv(Buffers row) {
        SymmetricDoubles dest = row.dest(row.nPes * row.words);
        SymmetricDoubles source = row.source(dest.length());
        SymmetricLongs sent = row.longs(row.nPes);
        SymmetricLongs received = row.longs(row.nPes);
        sent.fill(row.words);
        StreamTeam world = row.shmem.world().on(row.stream());
        return new Enqueued(
                row,
                () -> world.alltoallv(dest, received, source, sent),
                () -> row.holdsAlltoall(dest, 1, 1) && Arrays.equals(received.toArray(), sent.toArray()));
    }

    /** A message to and from every PE, this one included. */
    private static Enqueued exchange(Buffers row) {
        SymmetricDoubles dest = row.dest(row.nPes * row.words);
        SymmetricDoubles source = row.source(dest.length());
        List<SymmetricDoubles> out = blocksOf(source, row);
        List<SymmetricDoubles> in = blocksOf(dest, row);
        StreamTeam world = row.shmem.world().on(row.stream());
        Runnable call = () -> {
            MessageGroup group = world.exchange();
            for (int pe = 0; pe < row.nPes; pe++) {
                group.send(out.get(pe), pe).recv(in.get(pe), pe);
            }
            group.run();
        };
        return new Enqueued(row, call, () -> row.holdsAlltoall(dest, 1, 1));
    }

    private static List<SymmetricDoubles> blocksOf(SymmetricDoubles array, Buffers row) {
        return IntStream.range(0, row.nPes)
                .mapToObj(pe -> array.slice(pe * row.words, row.words))
                .toList();
    }

    private static Enqueued reduce(Buffers row) {
        SymmetricDoubles dest = row.dest(row.words);
        SymmetricDoubles source = row.source(row.words);
        StreamTeam world = row.shmem.world().on(row.stream());
        return new Enqueued(
                row,
                () -> world.reduce(Op.SUM, dest, source, row.words),
                () -> Buffers.holds(dest, i -> Buffers.sum(row.nPes, i)));
    }

    private static Enqueued reduceScatter(Buffers row) {
        SymmetricDoubles dest = row.dest(row.words);
        SymmetricDoubles source = row.source(row.nPes * row.words);
        StreamTeam world = row.shmem.world().on(row.stream());
        return new Enqueued(
                row,
                () -> world.reduceScatter(Op.SUM, dest, source, row.words),
                () -> Buffers.holds(dest, i -> Buffers.sum(row.nPes, row.me * row.words + i)));
    }

    /** The root need not rotate, since on a stream it waits for the others too. */
    private static Enqueued broadcast(Buffers row) {
        SymmetricDoubles dest = row.dest(row.words);
        SymmetricDoubles source = row.source(row.words);
        StreamTeam world = row.shmem.world().on(row.stream());
        return new Enqueued(
                row, () -> world.broadcast(dest, source, row.words, 0), () -> Buffers.holdsSourceOf(0, dest));
    }

    private static Enqueued fcollect(Buffers row) {
        SymmetricDoubles dest = row.dest(row.nPes * row.words);
        SymmetricDoubles source = row.source(row.words);
        StreamTeam world = row.shmem.world().on(row.stream());
        return new Enqueued(
                row,
                () -> world.fcollect(dest, source, row.words),
                () -> Buffers.holds(dest, i -> Buffers.pattern((int) (i / row.words), i % row.words)));
    }
}
