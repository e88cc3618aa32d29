package org.oshmem;

import org.oshmem.device.Device;
import org.oshmem.device.DeviceUnavailableException;
import org.oshmem.mca.McaException;
import org.oshmem.runtime.Jobs;

/**
 * One PE of a job, and its default {@link Context}. Any number of threads may use it at once, but only one at a time
 * may be in a collective call on a team. Allocation, {@link #free}, {@link #barrierAll}, {@link #device} and
 * {@link #close} are collective on the world team: every PE makes them in the same order, with the same arguments.
 *
 * {@snippet :
 * try (Shmem shmem = Shmem.init()) {
 *     SymmetricLongs box = shmem.mallocLongs(1);
 *     shmem.p(box, 0, shmem.myPe(), (shmem.myPe() + 1) % shmem.nPes());
 *     shmem.barrierAll();
 *     IO.println(box.get(0));
 * }
 * }
 */
public interface Shmem extends Context, Allocator, AutoCloseable {
    /** What each PE runs. */
    @FunctionalInterface
    interface Program {
        void run(Shmem shmem) throws Exception;
    }

    /**
     * Joins the job that started this program, or makes a job of one PE.
     *
     * @throws McaException if a parameter is misspelt or ill-typed
     */
    static Shmem init() {
        return Jobs.init();
    }

    /**
     * Runs {@code program} between {@link #init} and {@link #close}. If it throws, the job fails at once.
     *
     * @throws JobFailedException naming the PE that failed first; on that PE, its exception is the cause
     */
    static void run(Program program) {
        Jobs.run(program);
    }

    /**
     * Runs a new job of {@code nPes} PEs, as threads of this JVM, and waits for it. If one throws, the job fails at
     * once and the others are interrupted.
     *
     * @param nPes from 1 to 4096
     * @throws JobFailedException naming the PE that failed first, with its exception as the cause
     */
    static void run(int nPes, Program program) {
        Jobs.run(nPes, program);
    }

    /** This PE's number, from 0. */
    int myPe();

    /** The number of PEs in the job. */
    int nPes();

    /** The team of all PEs. */
    Team world();

    /**
     * Frees an array of any memory space, once every PE has completed its puts and its streams and has made this call.
     *
     * @param array what an allocation returned, and not a slice of it
     */
    void free(Symmetric<?> array);

    /** Completes this PE's operations on the default context, then waits for every PE to do the same. */
    void barrierAll();

    /**
     * This PE's GPU. The first call that succeeds is collective; later ones return the same device.
     *
     * @throws DeviceUnavailableException on every PE, with the reason, if any PE has none
     */
    Device device();

    /**
     * Completes this PE's operations, waits for every PE to close, and frees everything. Closing again does nothing.
     *
     * @throws JobFailedException if the job has failed and no call has told this PE yet
     */
    @Override
    void close();

    /** Waits until this PE's element compares as asked. What its writer put and fenced before it is then visible. */
    void waitUntil(SymmetricInts array, long index, Cmp cmp, int value);

    /** Whether {@code waitUntil} would return at once. True has the same effect on what is visible. */
    boolean test(SymmetricInts array, long index, Cmp cmp, int value);

    /** Waits until this PE's element compares as asked. What its writer put and fenced before it is then visible. */
    void waitUntil(SymmetricLongs array, long index, Cmp cmp, long value);

    /** Whether {@code waitUntil} would return at once. True has the same effect on what is visible. */
    boolean test(SymmetricLongs array, long index, Cmp cmp, long value);
}
