package org.oshmem.tools.bench;

import java.util.List;
import java.util.stream.LongStream;
import org.oshmem.Aggregator;
import org.oshmem.SymmetricLongs;

/**
 * Streams of 8-byte updates: every PE increments counters on the next PE, by single atomics or through an aggregator.
 */
final class UpdateCases {
    private static final int SLOTS = 512;
    private static final int UPDATES = 8 * SLOTS;

    static final List<Case> ALL = List.of(
            new Case("add_rate", 8, UPDATES, Atomically::new), new Case("aggregate", 8, UPDATES, Aggregated::new));

    private UpdateCases() {}

    private static boolean hasCounted(SymmetricLongs table, Buffers row) {
        return LongStream.of(table.toArray()).allMatch(count -> count == row.done * UPDATES / SLOTS);
    }

    private record Atomically(Buffers row, SymmetricLongs table) implements Case.Row {
        Atomically(Buffers row) {
            this(row, row.longs(SLOTS));
        }

        @Override
        public void run(long iterations) {
            int next = (row.me + 1) % row.nPes;
            for (long i = 0; i < iterations * UPDATES; i++) {
                row.shmem.atomicInc(table, i % SLOTS, next);
            }
            row.shmem.quiet();
        }

        @Override
        public boolean isRight() {
            return hasCounted(table, row);
        }
    }

    private record Aggregated(Buffers row, SymmetricLongs table, Aggregator aggregator) implements Case.Row {
        Aggregated(Buffers row) {
            this(row, row.longs(SLOTS), row.newTeam().aggregator(1));
        }

        @Override
        public void run(long iterations) {
            int next = (row.me + 1) % row.nPes;
            for (long i = 0, end = iterations * UPDATES; aggregator.advance(i == end); ) {
                while (i < end && aggregator.push(i % SLOTS, next)) {
                    i++;
                }
                while (aggregator.pull()) {
                    table.set(aggregator.item(0), table.get(aggregator.item(0)) + 1);
                }
            }
        }

        @Override
        public boolean isRight() {
            return hasCounted(table, row);
        }
    }
}
