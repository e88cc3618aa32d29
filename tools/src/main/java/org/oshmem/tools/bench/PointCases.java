package org.oshmem.tools.bench;

import java.lang.invoke.VarHandle;
import java.util.List;
import org.oshmem.Cmp;
import org.oshmem.Shmem;
import org.oshmem.SymmetricDoubles;
import org.oshmem.SymmetricLongs;

/** The cases between PE 0 and PE 1. Each has its own loop, so that the JIT compiles each for its own calls. */
final class PointCases {
    private static final int RATE_SLOTS = 1024;

    static final List<Case> ALL = List.of(
            Case.sized("memcpy", Memcpy::new),
            Case.sized("put", Put::new),
            Case.sized("get", Get::new),
            new Case("put_rate", 8, RATE_SLOTS, PutRate::new),
            new Case("pingpong", Case.EVERY_SIZE, 2, PingPong::new),
            new Case("fetch_add", 8, 1, FetchAdd::new));

    private PointCases() {}

    private record Memcpy(Buffers row, SymmetricDoubles dest, SymmetricDoubles source) implements Case.Row {
        Memcpy(Buffers row) {
            this(row, row.dest(row.words), row.source(row.words));
        }

        @Override
        public void run(long iterations) {
            for (long i = 0; row.me == 0 && i < iterations; i++) {
                dest.copyFrom(source);
                // Not for ordering: the fence only keeps the JIT from removing the repeated copies.
                VarHandle.acquireFence();
            }
        }

        @Override
        public boolean isRight() {
            return row.me != 0 || Buffers.holdsSourceOf(0, dest);
        }
    }

    private record Put(Buffers row, SymmetricDoubles dest, SymmetricDoubles source) implements Case.Row {
        Put(Buffers row) {
            this(row, row.dest(row.words), row.source(row.words));
        }

        @Override
        public void run(long iterations) {
            Shmem shmem = row.shmem;
            long words = row.words;
            for (long i = row.me == 0 ? iterations : 0; i > 0; i--) {
                shmem.put(dest, source, words, 1);
                shmem.quiet();
            }
        }

        @Override
        public boolean isRight() {
            return row.me != 1 || Buffers.holdsSourceOf(0, dest);
        }
    }

    private record Get(Buffers row, SymmetricDoubles dest, SymmetricDoubles source) implements Case.Row {
        Get(Buffers row) {
            this(row, row.dest(row.words), row.source(row.words));
        }

        @Override
        public void run(long iterations) {
            Shmem shmem = row.shmem;
            long words = row.words;
            for (long i = row.me == 0 ? iterations : 0; i > 0; i--) {
                shmem.get(dest, source, words, 1);
            }
        }

        @Override
        public boolean isRight() {
            return row.me != 0 || Buffers.holdsSourceOf(1, dest);
        }
    }

    private record PutRate(Buffers row, SymmetricDoubles dest, SymmetricDoubles source) implements Case.Row {
        PutRate(Buffers row) {
            this(row, row.dest(RATE_SLOTS), row.source(RATE_SLOTS));
        }

        @Override
        public void run(long iterations) {
            Shmem shmem = row.shmem;
            for (long i = row.me == 0 ? iterations : 0; i > 0; i--) {
                for (int slot = 0; slot < RATE_SLOTS; slot++) {
                    shmem.p(dest, slot, source.get(slot), 1);
                }
                shmem.quiet();
            }
        }

        @Override
        public boolean isRight() {
            return row.me != 1 || Buffers.holdsSourceOf(0, dest);
        }
    }

    private record PingPong(Buffers row, SymmetricDoubles dest, SymmetricDoubles source, SymmetricLongs flag)
            implements Case.Row {
        PingPong(Buffers row) {
            this(row, row.dest(row.words), row.source(row.words), row.word());
        }

        @Override
        public void run(long iterations) {
            for (long turn = row.done + 1; row.me < 2 && turn <= row.done + iterations; turn++) {
                if (row.me == 0) {
                    serve(turn);
                }
                row.shmem.waitUntil(flag, 0, Cmp.EQ, turn);
                if (row.me == 1) {
                    serve(turn);
                }
            }
        }

        private void serve(long turn) {
            if (row.words > 1) {
                row.shmem.put(dest, source, row.words, 1 - row.me);
                row.shmem.fence();
            }
            row.shmem.p(flag, 0, turn, 1 - row.me);
        }

        @Override
        public boolean isRight() {
            return row.me > 1
                    || (flag.get(0) == row.done && (row.words == 1 || Buffers.holdsSourceOf(1 - row.me, dest)));
        }
    }

    private static final class FetchAdd implements Case.Row {
        private final Buffers row;
        private final SymmetricLongs counter;
        private boolean sawWrongValue;

        FetchAdd(Buffers row) {
            this.row = row;
            this.counter = row.word();
        }

        @Override
        public void run(long iterations) {
            Shmem shmem = row.shmem;
            SymmetricLongs word = counter;
            long differences = 0;
            for (long i = row.done, end = row.me == 0 ? i + iterations : i; i < end; i++) {
                differences |= shmem.atomicFetchAdd(word, 0, 1, 1) ^ i;
            }
            sawWrongValue |= differences != 0;
        }

        @Override
        public boolean isRight() {
            return !sawWrongValue && (row.me != 1 || counter.get(0) == row.done);
        }
    }
}
