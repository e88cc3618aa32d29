package org.oshmem.tools.bench;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.oshmem.Allocator;
import org.oshmem.MemorySpace;
import org.oshmem.Shmem;
import org.oshmem.runtime.AlgorithmTrials;

/**
 * Times several algorithms for one collective and size. They alternate, on the same arrays, so that noise affects them
 * equally.
 */
final class Race implements AutoCloseable {
    /** What all the races of a job share. */
    static final class Track {
        final Shmem shmem;
        final MemorySpace space;
        final AlgorithmTrials tuning;
        final Stopwatch stopwatch;

        private final Allocator allocator;
        private final TrialTeam world;

        Track(Shmem shmem, boolean device) {
            this.shmem = shmem;
            this.allocator = device ? shmem.device() : shmem;
            this.space = device ? MemorySpace.DEVICE : MemorySpace.HOST;
            this.world = new TrialTeam(shmem.world(), space);
            this.tuning = world.trials;
            this.stopwatch = new Stopwatch(shmem);
        }
    }

    /** What a PE does that is in no team: it only keeps step with the stopwatch. */
    private static final class Idle implements Case.Row {
        @Override
        public void run(long iterations) {}

        @Override
        public boolean isRight() {
            return true;
        }
    }

    private final Case kind;
    private final Buffers owner;
    private final Map<String, Stopwatch.Timed> rows = new LinkedHashMap<>();

    /** A race on the world. */
    Race(Track track, Case kind, long bytes, List<String> algorithms, double batchNanos) {
        this(track, track.world, track.shmem.nPes(), kind, bytes, algorithms, batchNanos);
    }

    /**
     * A race on disjoint teams of {@code members} each, which run at once. Collective on the job. It runs each
     * algorithm on cleared arrays and checks its result, before any is timed.
     *
     * @param own this PE's team, or null if it is in none
     */
    Race(
            Track track,
            @Nullable TrialTeam own,
            int members,
            Case kind,
            long bytes,
            List<String> algorithms,
            double batchNanos) {
        this.kind = kind;
        this.owner = new Buffers(
                track.shmem, track.shmem.world(), own == null ? 0 : own.myPe(), members, track.allocator, bytes);
        for (String algorithm : algorithms) {
            Buffers buffers = owner.reusedBy(own == null ? owner.team : own.using(algorithm));
            Case.Row calls = kind.open().apply(buffers); // it allocates, which an idle PE must do too
            Stopwatch.Timed row = track.stopwatch.new Timed(own == null ? new Idle() : calls, buffers, batchNanos);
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
