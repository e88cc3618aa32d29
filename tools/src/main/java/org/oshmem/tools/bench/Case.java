package org.oshmem.tools.bench;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One kind of operation to time.
 *
 * @param onlyBytes the one size that it reports, or {@link #EVERY_SIZE}
 * @param operationsPerIteration what an iteration's time is divided by
 */
record Case(String name, long onlyBytes, int operationsPerIteration, Function<Buffers, Row> open) {
    static final long EVERY_SIZE = -1;

    /** A case at one size, with its buffers. */
    interface Row {
        void run(long iterations);

        /** Whether this PE holds what the iterations so far should have left. */
        boolean isRight();
    }

    static Case sized(String name, Function<Buffers, Row> open) {
        return new Case(name, EVERY_SIZE, 1, open);
    }

    static List<Case> all(boolean device) {
        return device
                ? DeviceCases.ALL
                : Stream.concat(PointCases.ALL.stream(), CollectiveCases.ALL.stream())
                        .toList();
    }
}
