package org.oshmem.tools.bench;

import static org.oshmem.tools.bench.Buffers.LINE_WORDS;

import java.util.Arrays;
import java.util.List;
import org.oshmem.ActiveSet;
import org.oshmem.NonBlockingTeam;
import org.oshmem.Op;
import org.oshmem.SymmetricDoubles;
import org.oshmem.SymmetricLongs;
import org.oshmem.Team;

/** The collective cases on symmetric host arrays. */
final class CollectiveCases {
    static final List<Case> ALL = List.of(
            new Case("barrier", 0, 1, Barrier::new),
            Case.sized("alltoall", Alltoall::new),
            Case.sized("alltoall_fresh", FreshAlltoall::new),
            Case.sized("alltoalls", Alltoalls::new),
            Case.sized("allreduce", Allreduce::new),
            Case.sized("allreduce_nonblocking", StartedAllreduce::new),
            Case.sized("broadcast", Broadcast::new),
            Case.sized("team_broadcast", TeamBroadcast::new),
            Case.sized("fcollect", Fcollect::new),
            Case.sized("sendrecv", SendRecv::new),
            Case.sized("alltoallv", Alltoallv::new));

    private CollectiveCases() {}

    private record Barrier(Buffers row) implements Case.Row {
        @Override
        public void run(long iterations) {
            for (long i = 0; i < iterations; i++) {
                row.shmem.barrierAll();
            }
        }

        @Override
        public boolean isRight() {
            return true; // it moves no data
        }
    }

    record Alltoall(Buffers row, SymmetricDoubles dest, SymmetricDoubles source) implements Case.Row {
        Alltoall(Buffers row) {
            this(row, row.dest(row.nPes * row.words), row.source(row.nPes * row.words));
        }

        @Override
        public void run(long iterations) {
            Team team = row.team;
            for (long i = 0; i < iterations; i++) {
                team.alltoall(dest, source, row.words);
            }
        }

        @Override
        public boolean isRight() {
            return row.holdsAlltoall(dest, 1, 1);
        }
    }

    /** Every cache line is written before the exchange and read after it, so the data must cross between cores. */
    private static final class FreshAlltoall implements Case.Row {
        private final Buffers row;
        private final SymmetricDoubles source;
        private final SymmetricDoubles evenDest;
        private final SymmetricDoubles oddDest;
        private boolean sawWrongValue;

        FreshAlltoall(Buffers row) {
            long length = row.nPes * row.words;
            SymmetricDoubles both = row.dest(2 * length);
            this.row = row;
            this.source = row.source(length);
            this.evenDest = both.slice(0, length);
            this.oddDest = both.slice(length, length);
        }

        @Override
        public void run(long iterations) {
            Team team = row.team;
            for (long turn = row.done + 1; turn <= row.done + iterations; turn++) {
                SymmetricDoubles dest = turn % 2 == 0 ? evenDest : oddDest;
                for (int pe = 0; pe < row.nPes; pe++) {
                    write(source, pe * row.words, (int) row.words, (double) turn);
                }
                team.alltoall(dest, source, row.words);
                for (int pe = 0; pe < row.nPes; pe++) {
                    sawWrongValue |= differs(dest, pe * row.words, (int) row.words, (double) turn);
                }
            }
        }

        private static void write(SymmetricDoubles array, long start, int words, double value) {
            array.set(start, value);
            if (words <= LINE_WORDS) {
                // Skip the loop, or the JIT would profile it as short and compile it badly for large sizes.
                return;
            }
            for (int i = LINE_WORDS; i < words; i += LINE_WORDS) {
                array.set(start + i, value);
            }
        }

        private static boolean differs(SymmetricDoubles array, long start, int words, double value) {
            if (words <= LINE_WORDS) {
                return array.get(start) != value;
            }
            for (int i = 0; i < words; i += LINE_WORDS) {
                if (array.get(start + i) != value) {
                    return true;
                }
            }
            return false;
        }

        @Override
        public boolean isRight() {
            return !sawWrongValue;
        }
    }

    record Allreduce(Buffers row, SymmetricDoubles dest, SymmetricDoubles source) implements Case.Row {
        Allreduce(Buffers row) {
            this(row, row.dest(row.words), row.source(row.words));
        }

        @Override
        public void run(long iterations) {
            Team team = row.team;
            for (long i = 0; i < iterations; i++) {
                team.reduce(Op.SUM, dest, source, row.words);
            }
        }

        @Override
        public boolean isRight() {
            return Buffers.holds(dest, i -> Buffers.sum(row.nPes, i));
        }
    }

    /** Each call is awaited at once, so the row shows what the non-blocking form costs. */
    private record StartedAllreduce(Buffers row, SymmetricDoubles dest, SymmetricDoubles source) implements Case.Row {
        StartedAllreduce(Buffers row) {
            this(row, row.dest(row.words), row.source(row.words));
        }

        @Override
        public void run(long iterations) {
            NonBlockingTeam team = row.team.nonBlocking();
            for (long i = 0; i < iterations; i++) {
                team.reduce(Op.SUM, dest, source, row.words).await();
            }
        }

        @Override
        public boolean isRight() {
            return Buffers.holds(dest, i -> Buffers.sum(row.nPes, i));
        }
    }

    /**
     * Uses the active-set broadcast, like the other libraries' benchmarks. The root rotates, and its own dest is not
     * written.
     */
    private record Broadcast(Buffers row, SymmetricDoubles dest, SymmetricDoubles source, SymmetricLongs pSync)
            implements Case.Row {
        Broadcast(Buffers row) {
            this(row, row.dest(row.words), row.source(row.words), row.word());
        }

        @Override
        public void run(long iterations) {
            ActiveSet all = row.shmem.activeSet(0, 0, row.nPes);
            int root = row.firstRoot();
            for (long i = 0; i < iterations; i++, root = row.rootAfter(root)) {
                all.broadcast(dest, source, row.words, root, pSync);
            }
        }

        @Override
        public boolean isRight() {
            return row.holdsLastOtherRoot(dest);
        }
    }

    /** Unlike {@link Broadcast}, it also writes the root's dest. */
    record TeamBroadcast(Buffers row, SymmetricDoubles dest, SymmetricDoubles source) implements Case.Row {
        TeamBroadcast(Buffers row) {
            this(row, row.dest(row.words), row.source(row.words));
        }

        @Override
        public void run(long iterations) {
            Team team = row.team;
            int root = row.firstRoot();
            for (long i = 0; i < iterations; i++, root = row.rootAfter(root)) {
                team.broadcast(dest, source, row.words, root);
            }
        }

        @Override
        public boolean isRight() {
            return Buffers.holdsSourceOf(row.lastRoot(), dest);
        }
    }

    record Fcollect(Buffers row, SymmetricDoubles dest, SymmetricDoubles source) implements Case.Row {
        Fcollect(Buffers row) {
            this(row, row.dest(row.nPes * row.words), row.source(row.words));
        }

        @Override
        public void run(long iterations) {
            Team team = row.team;
            for (long i = 0; i < iterations; i++) {
                team.fcollect(dest, source, row.words);
            }
        }

        @Override
        public boolean isRight() {
            return Buffers.holds(dest, i -> Buffers.pattern((int) (i / row.words), i % row.words));
        }
    }

    private record SendRecv(Buffers row, SymmetricDoubles dest, SymmetricDoubles source) implements Case.Row {
        SendRecv(Buffers row) {
            this(row, row.dest(row.words), row.source(row.words));
        }

        @Override
        public void run(long iterations) {
            Team team = row.team;
            int left = row.left();
            int right = (row.me + 1) % row.nPes;
            for (long i = 0; i < iterations; i++) {
                team.exchange().send(source, right).recv(dest, left).run();
            }
        }

        @Override
        public boolean isRight() {
            return Buffers.holdsSourceOf(row.left(), dest);
        }
    }

    record Alltoallv(Buffers row, SymmetricDoubles dest, SymmetricDoubles source) implements Case.Row {
        Alltoallv(Buffers row) {
            this(row, row.dest(row.nPes * row.words), row.source(row.nPes * row.words));
        }

        @Override
        public void run(long iterations) {
            Team team = row.team;
            long[] sendCounts = new long[row.nPes];
            long[] recvCounts = new long[row.nPes];
            Arrays.fill(sendCounts, row.words);
            for (long i = 0; i < iterations; i++) {
                team.alltoallv(dest, recvCounts, source, sendCounts);
            }
        }

        @Override
        public boolean isRight() {
            return row.holdsAlltoall(dest, 1, 1);
        }
    }

    record Alltoalls(Buffers row, SymmetricDoubles dest, SymmetricDoubles source) implements Case.Row {
        Alltoalls(Buffers row) {
            this(
                    row,
                    row.dest(row.nPes * row.words * Buffers.DEST_STRIDE),
                    row.source(row.nPes * row.words * Buffers.SOURCE_STRIDE));
        }

        @Override
        public void run(long iterations) {
            Team team = row.team;
            for (long i = 0; i < iterations; i++) {
                team.alltoalls(dest, source, Buffers.DEST_STRIDE, Buffers.SOURCE_STRIDE, row.words);
            }
        }

        @Override
        public boolean isRight() {
            return row.holdsAlltoall(dest, Buffers.DEST_STRIDE, Buffers.SOURCE_STRIDE);
        }
    }
}
