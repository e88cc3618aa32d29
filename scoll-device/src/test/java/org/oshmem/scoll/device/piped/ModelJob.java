package org.oshmem.scoll.device.piped;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.oshmem.ElementType;
import org.oshmem.MemorySpace;
import org.oshmem.Op;
import org.oshmem.spi.Call;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spi.Group;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;

/**
 * Runs the algorithms of a whole team in one thread, on arrays of shorts that are added up. No send completes before its
 * receive has begun, which is the least that pipes promise. It counts the bytes on every link.
 */
final class ModelJob {
    static final int ARRAY_BYTES = 1 << 18;
    static final int SOURCE = 0, DEST = ARRAY_BYTES, BUFFER = 2 * ARRAY_BYTES;

    private final int[] islands;
    private final int bufferBytes;
    private final Region region = stub(Region.class, Map.of("address", _ -> 0L));
    final List<Member> members = new ArrayList<>();

    /** By member: the bytes that it has sent to other members, and those of them that left its island. */
    final long[] sent, sentAway;

    ModelJob(int[] islands, int bufferBytes) {
        this.islands = islands;
        this.bufferBytes = bufferBytes;
        this.sent = new long[islands.length];
        this.sentAway = new long[islands.length];
        IntStream.range(0, islands.length).forEach(me -> members.add(new Member(me)));
    }

    static <T> T stub(Class<T> type, Map<String, Function<Object[], Object>> answers) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (_, method, arguments) -> answers.get(method.getName()).apply(arguments)));
    }

    /** {@code starts} are the blocks' starts in bytes. */
    void run(Collective kind, Op op, int count, int root, int stride, boolean isInPlace, long[] starts) {
        for (Member member : members) {
            Map<String, Function<Object[], Object>> call = new HashMap<>(Map.of(
                    "dest", _ -> region,
                    "source", _ -> region,
                    "destOffset", _ -> (long) (isInPlace ? SOURCE : DEST),
                    "sourceOffset", _ -> (long) SOURCE,
                    "destStride", _ -> 2L * stride,
                    "sourceStride", _ -> 2L * stride,
                    "type", _ -> ElementType.SHORT,
                    "count", _ -> (long) count,
                    "bytes", _ -> 2L * count,
                    "stream", _ -> member.stream));
            call.putAll(Map.of("root", _ -> root, "rootCopies", _ -> !isInPlace, "op", _ -> op));
            call.put("blockStart", pe -> starts[(int) pe[0]]);
            PipedComponent.algorithm(
                            kind,
                            new Layout(member),
                            new Steps(member.me, member, (state, _) -> state),
                            new Buffer(region, BUFFER, bufferBytes),
                            () -> member)
                    .run(stub(Call.class, call));
        }
    }

    /** Runs the streams of all members but {@code late} as far as they get, and returns those that have finished. */
    List<Integer> advanceWithout(int late) {
        for (boolean moved = true; moved; ) {
            moved = false;
            for (Member member : members) {
                while (member.me != late
                        && !member.work.isEmpty()
                        && member.work.peek().getAsBoolean()) {
                    member.work.remove();
                    moved = true;
                }
            }
            moved |= members.stream().filter(Member::deliver).count() > 0;
        }
        return members.stream()
                .filter(member -> member.work.isEmpty())
                .map(member -> member.me)
                .toList();
    }

    void finish() {
        assertThat(advanceWithout(-1)).as("the members whose streams ended").hasSize(islands.length);
    }

    private record Move(boolean sends, int peer, long dest, long source, long bytes) {}

    final class Member implements Group, GpuKernels.Pipes, Folder {
        final int me;
        final ByteBuffer memory = ByteBuffer.allocate(BUFFER + bufferBytes);
        private final Deque<BooleanSupplier> work = new ArrayDeque<>();
        private final List<Move> added = new ArrayList<>(), pending = new ArrayList<>();
        private final Gpu.Stream stream = stub(Gpu.Stream.class, Map.of("hasRoom", _ -> true, "copyStrided", a -> {
            enqueue(() -> IntStream.range(0, (int) (long) a[5])
                    .forEach(i -> memory.putShort((int) ((long) a[0] + i * (long) a[1]), memory.getShort((int)
                            ((long) a[2] + i * (long) a[3])))));
            return null;
        }));

        Member(int me) {
            this.me = me;
        }

        private void enqueue(Runnable step) {
            work.add(() -> {
                step.run();
                return true;
            });
        }

        private boolean deliver() {
            boolean any = false;
            for (Move send : List.copyOf(pending)) {
                Member to = members.get(send.peer);
                Move receive = !send.sends
                        ? null
                        : to.pending.stream()
                                .filter(move -> !move.sends && move.peer == me)
                                .findFirst()
                                .orElse(null);
                if (receive != null) {
                    assertThat(receive).isEqualTo(new Move(false, me, send.dest, send.source, send.bytes));
                    to.memory.put((int) send.dest, memory, (int) send.source, (int) send.bytes);
                    pending.remove(send);
                    to.pending.remove(receive);
                    sent[me] += to == this ? 0 : send.bytes;
                    sentAway[me] += islands[to.me] == islands[me] ? 0 : send.bytes;
                    any = true;
                }
            }
            return any;
        }

        @Override
        public void add(boolean sends, int member, Memory from, long offset, ElementType<?> type, long count) {
            throw new AssertionError("a receiver could not read this message in place");
        }

        @Override
        public void add(
                boolean sends, int member, Region to, long dest, Region from, long source, long bytes, long call) {
            added.add(new Move(sends, member, dest, source, bytes));
        }

        @Override
        public void launch(Gpu.Stream unused) {
            List<Move> group = List.copyOf(added);
            added.clear();
            enqueue(() -> pending.addAll(group));
            work.add(pending::isEmpty);
        }

        private int rowAt(Rows rows, int row) {
            return (int) (row == rows.own() ? rows.ownAddress() : rows.address() + row * rows.stride());
        }

        /** Between two levels, halves take four bytes here too. */
        @Override
        public void fold(Call call, Stage stage, long dest, Rows rows, long elements) {
            boolean isHalf = call.op() != call.op().plain();
            int in = isHalf && stage == Stage.LAST ? 4 : 2, out = isHalf && stage == Stage.FIRST ? 4 : 2;
            enqueue(() -> {
                for (int i = 0; i < elements; i++) {
                    int sum = 0;
                    for (int row = 0; row < rows.count(); row++) {
                        sum += memory.getShort(rowAt(rows, row) + i * in + in - 2);
                    }
                    memory.putShort((int) dest + i * out + out - 2, (short) sum);
                }
            });
        }

        @Override
        public void scan(Call call, boolean includesOwn, Rows rows, long elements) {
            enqueue(() -> {
                for (int i = 0; i < elements; i++) {
                    for (int row = 0, sum = 0; row < rows.count(); row++) {
                        short own = memory.getShort(rowAt(rows, row) + 2 * i);
                        memory.putShort(rowAt(rows, row) + 2 * i, (short) (includesOwn ? sum + own : sum));
                        sum += own;
                    }
                }
            });
        }

        @Override
        public int myPe() {
            return me;
        }

        @Override
        public int nPes() {
            return islands.length;
        }

        @Override
        public int islandOf(int pe) {
            return islands[pe];
        }

        @Override
        public boolean isMapped(MemorySpace space) {
            return false;
        }
    }
}
