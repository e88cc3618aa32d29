package org.oshmem.runtime.bootstrap;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.oshmem.runtime.health.Failure;
import org.oshmem.runtime.waiting.Doorbell;
import org.oshmem.spi.Bootstrap;

/** Joins PEs that are threads of one JVM. Each gets a {@link Member} as its bootstrap. */
public final class ThreadJob {
    /** Stands for the rank of the thread that starts the PEs and then only waits for them. */
    public static final int STARTER = -1;

    private final int size;
    private final byte[][] contributions;
    private final Bootstrap.@Nullable FailureListener[] listeners;
    private final ConcurrentMap<Long, SharedBacking> backings = new ConcurrentHashMap<>();
    private final SharedArenas arenas = new SharedArenas();
    private final AtomicReferenceArray<Doorbell> doorbells;
    /** The rank that each of the job's threads runs, or {@link #STARTER}. */
    private final Map<Thread, Integer> ranks = new ConcurrentHashMap<>();

    private List<byte[]> gathered = List.of();
    private final BitSet arrivedRanks = new BitSet();
    private int arrivedCount;
    private long round;
    private int firstEnded = -1;

    // The parts of the first failure, which are kept apart so that recording it needs no allocation.
    private int culprit;
    private @Nullable String reason;

    private final boolean ownsTheJvm;

    /**
     * Makes a job of {@code size} PEs.
     *
     * @param ownsTheJvm whether a global exit also ends the JVM. That is so for a program that was started without
     *     a launcher, and is the only PE of its job.
     */
    public ThreadJob(int size, boolean ownsTheJvm) {
        this.ownsTheJvm = ownsTheJvm;
        this.size = size;
        this.doorbells = new AtomicReferenceArray<>(size);
        this.contributions = new byte[size][];
        this.listeners = new Bootstrap.FailureListener[size];
    }

    public Member member(int rank) {
        return new Member(rank);
    }

    /** Records which PE's main program a thread runs, for {@link Member#isFellow}. */
    public void register(Thread thread, int rank) {
        ranks.put(thread, rank);
    }

    public synchronized boolean hasFailed() {
        return reason != null;
    }

    public synchronized @Nullable Failure failure() {
        return reason == null ? null : new Failure(culprit, reason);
    }

    /** Keeps the first failure. Listeners hear of it on every call, in case an earlier one ran out of stack. */
    public synchronized void abort(int latestCulprit, String latestReason) {
        if (reason == null) {
            culprit = latestCulprit;
            reason = latestReason;
        }
        notifyAll();
        for (Bootstrap.FailureListener listener : listeners) {
            if (listener != null) {
                listener.jobFailed(culprit, reason);
            }
        }
    }

    /**
     * Records that a PE's thread has ended. An all-gather that still waits can then never complete, and fails the job.
     */
    public synchronized void ended(int rank) {
        if (firstEnded < 0) {
            firstEnded = rank;
            notifyAll();
        }
    }

    private synchronized List<byte[]> allGather(int rank, byte[] mine) {
        long myRound = round;
        contributions[rank] = mine;
        arrivedRanks.set(rank);
        if (++arrivedCount == size) {
            gathered = List.of(contributions.clone());
            arrivedRanks.clear();
            arrivedCount = 0;
            round++;
            notifyAll();
        }
        while (round == myRound) {
            if (firstEnded >= 0) {
                abort(firstEnded, "PE " + firstEnded + " ended while PE " + rank + " waits for it in Shmem.init");
            }
            Failure failure = failure();
            if (failure != null) {
                throw failure.toException(null);
            }
            try {
                wait();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                abort(rank, "PE " + rank + " was interrupted in Shmem.init");
            }
        }
        return gathered;
    }

    private synchronized List<Integer> missing() {
        return IntStream.range(0, size)
                .filter(rank -> arrivedCount != 0 && !arrivedRanks.get(rank))
                .boxed()
                .toList();
    }

    private synchronized void listen(int rank, Bootstrap.@Nullable FailureListener listener) {
        listeners[rank] = listener;
        if (listener != null && reason != null) {
            listener.jobFailed(culprit, reason);
        }
    }

    public final class Member implements Bootstrap {
        private final int rank;

        private Member(int rank) {
            this.rank = rank;
        }

        /**
         * Whether that is the main thread of another PE of this job, or the thread that started them. Such a thread
         * makes no calls on this PE, so it cannot end one of this PE's waits.
         */
        public boolean isFellow(Thread thread) {
            return ranks.getOrDefault(thread, rank) != rank;
        }

        /** The map in which each PE puts its part of a region that is being made, for the others to find. */
        public ConcurrentMap<Long, SharedBacking> backings() {
            return backings;
        }

        /** Where each PE puts its own. */
        public AtomicReferenceArray<Doorbell> doorbells() {
            return doorbells;
        }

        public SharedArenas arenas() {
            return arenas;
        }

        @Override
        public int rank() {
            return rank;
        }

        @Override
        public int size() {
            return size;
        }

        @Override
        public boolean sharesHost(int other) {
            return true;
        }

        @Override
        public List<byte[]> allGather(byte[] mine) {
            return ThreadJob.this.allGather(rank, mine);
        }

        @Override
        public List<Integer> missing() {
            return ThreadJob.this.missing();
        }

        @Override
        public void onFailure(FailureListener listener) {
            listen(rank, listener);
        }

        @Override
        public void abort(int culprit, String reason) {
            ThreadJob.this.abort(culprit, reason);
        }

        @Override
        public void exit(int status) {
            Bootstrap.super.exit(status);
            if (ownsTheJvm) {
                System.exit(status);
            }
        }

        @Override
        public void close() {
            listen(rank, null);
        }
    }
}
