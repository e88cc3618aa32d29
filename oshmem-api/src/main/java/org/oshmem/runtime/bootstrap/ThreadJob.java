package org.oshmem.runtime.bootstrap;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;
import org.oshmem.runtime.health.Failure;
import org.oshmem.spi.Bootstrap;

/** The wire-up of PEs that are threads of one JVM. */
public final class ThreadJob {
    /** In place of a rank, for the thread that starts the PEs and then only waits for them. */
    public static final int STARTER = -1;

    private final int size;
    private final byte[][] pending;
    private final Bootstrap.@Nullable FailureListener[] listeners;
    private final ConcurrentMap<String, SharedBacking> backings = new ConcurrentHashMap<>();
    /** The rank that each of the job's threads runs, or {@link #STARTER}. */
    private final Map<Thread, Integer> ranks = new ConcurrentHashMap<>();

    private List<byte[]> gathered = List.of();
    private final BitSet present = new BitSet();
    private int arrived;
    private long round;
    private int firstEnded = -1;
    private @Nullable Failure failure;

    private @Nullable JobFailedException globalExit;
    private final boolean ownsTheJvm;

    /** {@code ownsTheJvm} is for a program that runs alone, and so is the whole job. */
    public ThreadJob(int size, boolean ownsTheJvm) {
        this.ownsTheJvm = ownsTheJvm;
        this.size = size;
        this.pending = new byte[size][];
        this.listeners = new Bootstrap.FailureListener[size];
    }

    public Member member(int rank) {
        return new Member(rank);
    }

    /** Records which PE's main program a thread runs. */
    public void enrol(Thread thread, int rank) {
        ranks.put(thread, rank);
    }

    public synchronized @Nullable Failure failure() {
        return failure;
    }

    /** The global exit that ended the job, if one did. */
    public synchronized @Nullable JobFailedException globalExit() {
        return globalExit;
    }

    private synchronized void exit(int rank, int status) {
        if (failure == null) {
            globalExit = new JobFailedException(rank, status);
            abort(rank, String.valueOf(globalExit.getMessage()));
        }
    }

    public synchronized void abort(int culprit, String reason) {
        if (failure == null) {
            failure = new Failure(culprit, reason);
            for (Bootstrap.FailureListener listener : listeners) {
                if (listener != null) {
                    listener.jobFailed(culprit, reason);
                }
            }
            notifyAll();
        }
    }

    /** A PE's thread has ended, so no later gather can complete. */
    public synchronized void ended(int rank) {
        if (firstEnded < 0) {
            firstEnded = rank;
            notifyAll();
        }
    }

    private synchronized List<byte[]> allGather(int rank, byte[] mine) {
        long myRound = round;
        pending[rank] = mine;
        present.set(rank);
        if (++arrived == size) {
            gathered = List.of(pending.clone());
            present.clear();
            arrived = 0;
            round++;
            notifyAll();
        }
        while (round == myRound) {
            if (firstEnded >= 0) {
                abort(firstEnded, "PE " + firstEnded + " ended while PE " + rank + " waits for it in Shmem.init");
            }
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
                .filter(rank -> arrived != 0 && !present.get(rank))
                .boxed()
                .toList();
    }

    private synchronized void listen(int rank, Bootstrap.@Nullable FailureListener listener) {
        listeners[rank] = listener;
        if (listener != null && failure != null) {
            listener.jobFailed(failure.culprit(), failure.reason());
        }
    }

    public final class Member implements Bootstrap {
        private final int rank;

        private Member(int rank) {
            this.rank = rank;
        }

        /** Whether the thread belongs to the job but not to this PE, so that it makes no call on this PE. */
        public boolean isFellow(Thread thread) {
            return ranks.getOrDefault(thread, rank) != rank;
        }

        /** Where the PEs hand each other the memory of a region that is being made. */
        public ConcurrentMap<String, SharedBacking> backings() {
            return backings;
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
            ThreadJob.this.exit(rank, status);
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
