package org.oshmem.tools.bench;

import java.util.List;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import java.util.stream.Stream;

/**
 * One kind of operation to time.
 *
 * @param onlyBytes the only size at which it is measured, or {@link #EVERY_SIZE}
 * @param operationsPerIteration how many operations one iteration makes; times are reported per operation
 * @param runsJava whether the timed code is Java, so that the JIT must be warmed up first
 * @param maxBytes the largest size at which it is measured on a number of PEs
 */
record Case(
        String name,
        long onlyBytes,
        int operationsPerIteration,
        boolean runsJava,
        IntToLongFunction maxBytes,
        Function<Buffers, Row> open) {
    static final long EVERY_SIZE = -1;

    /** Two Java arrays of this size fit in the smallest heap that the launcher gives a PE. */
    static final long MAX_ARRAY_BYTES = 64 << 20;

    /** A case at one size, with its buffers. */
    interface Row {
        /**
         * For a row that runs in a kernel: how many calls the JIT needs to compile the Java proxy that may serve them.
         */
        default long leastWarmUpCalls() {
            return 0;
        }

        void run(long iterations);

        /** How long the last run took. A row that uses the GPU's clock returns that instead of the host's time. */
        default long nanosOfRun(long onHost) {
            return onHost;
        }

        /** Whether this PE's data are correct after the iterations so far. */
        boolean isRight();
    }

    Case(String name, long onlyBytes, int operationsPerIteration, Function<Buffers, Row> open) {
        this(name, onlyBytes, operationsPerIteration, true, open);
    }

    Case(String name, long onlyBytes, int operationsPerIteration, boolean runsJava, Function<Buffers, Row> open) {
        this(name, onlyBytes, operationsPerIteration, runsJava, _ -> Long.MAX_VALUE, open);
    }

    static Case onArrays(String name, Function<Buffers, Row> open) {
        return new Case(name, EVERY_SIZE, 1, true, _ -> MAX_ARRAY_BYTES, open);
    }

    /** For Java arrays that have a block for each PE. */
    static Case onArraysOfBlocks(String name, Function<Buffers, Row> open) {
        return new Case(name, EVERY_SIZE, 1, true, nPes -> MAX_ARRAY_BYTES / nPes, open);
    }

    static Case sized(String name, Function<Buffers, Row> open) {
        return new Case(name, EVERY_SIZE, 1, open);
    }

    static Case onDevice(String name, Function<Buffers, Row> open) {
        return new Case(name, EVERY_SIZE, 1, false, open);
    }

    List<Long> sizesAmong(List<Long> wanted) {
        return onlyBytes == EVERY_SIZE ? wanted : List.of(onlyBytes);
    }

    static List<Case> all(boolean device) {
        return (device
                        ? Stream.of(DeviceCases.ALL, HostCopyCases.ALL, KernelCases.ALL)
                        : Stream.of(
                                PointCases.ALL, CollectiveCases.ALL, ArrayCases.ALL, FreshCases.ALL, UpdateCases.ALL))
                .flatMap(List::stream)
                .toList();
    }
}
