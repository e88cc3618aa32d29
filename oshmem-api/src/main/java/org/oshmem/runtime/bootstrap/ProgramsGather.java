package org.oshmem.runtime.bootstrap;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.oshmem.JobFailedException;
import org.oshmem.ShmemBuilder;
import org.oshmem.ShmemException;
import org.oshmem.runtime.health.Failure;
import org.oshmem.runtime.util.LibraryThread;

/** Runs the all-gather that the program gave to {@link ShmemBuilder}. Only an interrupt can end such a call early. */
final class ProgramsGather {
    private final int rank;
    private final int size;
    private final ShmemBuilder.AllGather gather;
    private @Nullable Thread caller;

    /** Why the current call has been interrupted. */
    private @Nullable Failure interruption;

    /** Whether a call has ended without a result, after which the PEs' calls may be out of step. */
    private volatile boolean isBroken;

    ProgramsGather(int rank, int size, ShmemBuilder.AllGather gather) {
        this.rank = rank;
        this.size = size;
        this.gather = gather;
    }

    boolean isBroken() {
        return isBroken;
    }

    /** Comes before each {@link #call}, on the same thread. From now on {@link #interrupt} ends that call. */
    synchronized void begin() {
        caller = Thread.currentThread();
    }

    List<byte[]> call(byte[] mine) {
        List<byte[]> all;
        isBroken = true;
        try {
            all = List.copyOf(gather.allGather(mine.clone()));
        } catch (Exception e) {
            throwIfInterrupted();
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw new JobFailedException(rank, "the all-gather of PE " + rank + " threw " + e, e);
        } catch (Error e) {
            throwIfInterrupted();
            throw e;
        }
        throwIfInterrupted();
        if (all.size() != size) {
            throw new ShmemException(
                    "the all-gather of PE " + rank + " gave " + all.size() + " entries for " + size + " PEs");
        }
        isBroken = false;
        return all;
    }

    /** Begins and makes a call, which fails with {@code overdue} if it outlasts {@code limit}. */
    List<byte[]> callWithin(Duration limit, Failure overdue, byte[] mine) {
        Thread timer = new LibraryThread("oshmem-gather-timer-" + rank, () -> {
            try {
                Thread.sleep(limit);
                interrupt(overdue);
            } catch (InterruptedException _) {
                // The call has ended in time.
            }
        });
        begin();
        timer.start();
        try {
            return call(mine);
        } finally {
            timer.interrupt();
        }
    }

    /** Makes the call that has begun throw that failure. Between calls it does nothing. */
    synchronized void interrupt(Failure why) {
        if (caller != null && interruption == null) {
            interruption = why;
            caller.interrupt();
        }
    }

    /** Ends the call. If it was {@link #interrupt} that interrupted the thread, the program must not see that. */
    private synchronized void throwIfInterrupted() {
        Failure why = interruption;
        caller = null;
        interruption = null;
        if (why != null) {
            boolean _ = Thread.interrupted();
            throw why.toException(null);
        }
    }
}
