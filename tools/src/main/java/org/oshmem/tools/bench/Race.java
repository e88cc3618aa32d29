package org.oshmem.tools.bench;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.oshmem.Allocator;
import org.oshmem.MemorySpace;
import org.oshmem.Shmem;
import org.oshmem.Team;
import org.oshmem.runtime.AlgorithmTrials;

/**
 * Times several algorithms for one collective and size. They alternate, on the same arrays, so that noise affects them
 * equally.
 */
final class Race implements AutoCloseable {
    /** What all the races of a job share. */
    static final class Track {
        final Shmem shmem;
        final AlgorithmTrials tuning;
        final Stopwatch stopwatch;

        private final Allocator allocator;
        private final Map<String, Team> teams = new HashMap<>();

        Track(Shmem shmem, boolean device) {
            this.shmem = shmem;
            this.allocator = device ? shmem.device() : shmem;
            this.tuning = new AlgorithmTrials(shmem, device ? MemorySpace.DEVICE : MemorySpace.HOST);
            this.stopwatch = new Stopwatch(shmem);
        }
    }

    private final Case kind;
    private final Buffers owner;
    private final Map<String, Stopwatch.Timed> rows = new LinkedHashMap<>();

    /** Runs each algorithm on cleared arrays and checks its result, before any is timed. */
    Race(Track track, Case kind, long bytes, List<String> algorithms, double batchNanos) {
        this.kind = kind;
        this.owner = new Buffers(track.shmem, track.shmem.world(), track.allocator, bytes);
        for (String algorithm : algorithms) {
            Buffers buffers = owner.reusedBy(track.teams.computeIfAbsent(algorithm, track.tuning::teamUsing));
            Stopwatch.Timed row = track.stopwatch.new Timed(kind.open().apply(buffers), buffers, batchNanos);
            row.runFor(0);
            row.verify(kind.name() + " by " + algorithm);
            rows.put(algorithm, row);
        }
    }

    Stopwatch.Timed row(String algorithm) {
        return requireNonNull(rows.get(algorithm));
    }

    /**
     * Returns each algorithm's time in each round. The order is reversed every round, so that none always runs after
     * the same one.
     */
    Map<String, double[]> run(List<String> algorithms, int rounds) {
        Map<String, double[]> times = new LinkedHashMap<>();
        algorithms.forEach(algorithm -> times.put(algorithm, new double[rounds]));
        for (int round = 0; round < rounds; round++) {
            for (String algorithm : round % 2 == 0 ? algorithms : algorithms.reversed()) {
                requireNonNull(times.get(algorithm))[round] =
                        row(algorithm).nanosPerIteration() / kind.operationsPerIteration();
            }
        }
        return times;
    }

    @Override
    public void close() {
        owner.close();
    }
}
