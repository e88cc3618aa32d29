package org.oshmem.tools.bench;

import java.util.List;
import org.oshmem.SymmetricDoubles;
import org.oshmem.Team;

/** The collective cases on host arrays. */
final class CollectiveCases {
    static final List<Case> ALL = List.of(
            new Case("barrier", 0, 1, Barrier::new),
            Case.sized("alltoall", Alltoall::new),
            Case.sized("alltoall_fresh", FreshAlltoall::new),
            Case.sized("alltoalls", Alltoalls::new));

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
            Team world = row.shmem.world();
            for (long i = 0; i < iterations; i++) {
                world.alltoall(dest, source, row.words);
            }
        }

        @Override
        public boolean isRight() {
            return row.holdsAlltoall(dest, 1, 1);
        }
    }

    /** Every cache line is written before the exchange and read after it, so the data must cross between cores. */
    private static final class FreshAlltoall implements Case.Row {
        private static final int LINE_WORDS = 8;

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
            Team world = row.shmem.world();
            for (long turn = row.done + 1; turn <= row.done + iterations; turn++) {
                SymmetricDoubles dest = turn % 2 == 0 ? evenDest : oddDest;
                for (int pe = 0; pe < row.nPes; pe++) {
                    write(source, pe * row.words, (int) row.words, (double) turn);
                }
                world.alltoall(dest, source, row.words);
                for (int pe = 0; pe < row.nPes; pe++) {
                    sawWrongValue |= differs(dest, pe * row.words, (int) row.words, (double) turn);
                }
            }
        }

        private static void write(SymmetricDoubles array, long start, int words, double value) {
            for (int i = 0; i < words; i += LINE_WORDS) {
                array.set(start + i, value);
            }
        }

        private static boolean differs(SymmetricDoubles array, long start, int words, double value) {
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

    private record Alltoalls(Buffers row, SymmetricDoubles dest, SymmetricDoubles source) implements Case.Row {
        Alltoalls(Buffers row) {
            this(
                    row,
                    row.dest(row.nPes * row.words * Buffers.DEST_STRIDE),
                    row.source(row.nPes * row.words * Buffers.SOURCE_STRIDE));
        }

        @Override
        public void run(long iterations) {
            Team world = row.shmem.world();
            for (long i = 0; i < iterations; i++) {
                world.alltoalls(dest, source, Buffers.DEST_STRIDE, Buffers.SOURCE_STRIDE, row.words);
            }
        }

        @Override
        public boolean isRight() {
            return row.holdsAlltoall(dest, Buffers.DEST_STRIDE, Buffers.SOURCE_STRIDE);
        }
    }
}
