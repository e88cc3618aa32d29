package org.oshmem;

import java.lang.foreign.MemorySegment;
import java.util.Optional;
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
public interface Shmem extends Context, Allocator, Waits {
    /** The version of the OpenSHMEM specification that this follows. */
    int MAJOR_VERSION = 1;

    /** See {@link #MAJOR_VERSION}. */
    int MINOR_VERSION = 6;

    /** The name of this implementation. */
    String VENDOR = "OSHMEM for Java";
    /** What each PE runs. */
    @FunctionalInterface
    interface Program {
        /** Runs one PE. Whatever it throws fails the job. */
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

    /** Starts to describe a PE of a job whose JVMs something else has started. */
    static ShmemBuilder builder() {
        return new ShmemBuilder();
    }

    /** Whether the calling thread's PE is between its first {@link #init} and its last {@link #close}. */
    static boolean isInitialized() {
        return Jobs.isInitialized();
    }

    /**
     * Ends every PE, whatever it is doing, and gives the job this exit status. Not collective, and never returns. In a
     * job of {@link #run(int, Program)} it ends the PEs but not the JVM: that call returns if the status is 0, and
     * otherwise throws with {@link JobFailedException#exitStatus}.
     *
     * @param status from 0 to 255
     */
    void globalExit(int status);

    /**
     * Fails the job: every PE's waits and later calls throw a {@link JobFailedException} that names this PE and the
     * cause. Not collective; any thread may call it. It returns, and the PE is still to be closed.
     */
    void abort(Throwable cause);

    /** Whether {@code pe} is a PE of this job. */
    boolean peAccessible(int pe);

    /** Whether {@code span} is a live symmetric array of this PE, and {@code pe} is accessible. */
    boolean addrAccessible(Span<?> span, int pe);

    /** A PE's part of a host array, if loads and stores reach it. It is good until the array is freed. */
    Optional<MemorySegment> ptr(Symmetric<?> array, int pe);

    /** The team of the PEs for which {@link #ptr} works both ways, this one included. */
    Team shared();

    /** The PEs {@code start + i * 2^logStride}, for {@code i < size}. */
    ActiveSet activeSet(int start, int logStride, int size);

    /** {@link Team#createContext} on the world team. */
    default Context createContext(ContextOption... options) {
        return world().createContext(options);
    }

    /** {@link #malloc} at an address that is a multiple of {@code alignment} on every PE: a power of two up to 1 GiB. */
    <T> Symmetric<T> align(ElementType<T> type, long alignment, long count);

    /**
     * Replaces an array by one of {@code count} elements that starts with the same ones; any more are zero. The old one
     * is freed, unless this throws {@link OutOfSymmetricMemoryException}. Collective.
     */
    <A extends Symmetric<?>> A realloc(A array, long count);

    /** {@link Team#sync} on the world team. */
    default void syncAll() {
        world().sync();
    }

    /**
     * Takes a lock, in the order in which PEs ask. A lock is an element that starts as zero and is used for nothing
     * else. It is held by the PE, not by a thread, and is not re-entrant.
     */
    void setLock(SymmetricLongs locks, long index);

    /** Takes a lock if it is free, and returns whether it did. The C routine returns 0 for true. */
    boolean testLock(SymmetricLongs locks, long index);

    /** Completes this PE's operations on the default context, then releases the lock. */
    void clearLock(SymmetricLongs locks, long index);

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
     * This PE's GPU: processes on a host take its GPUs in turn, and threads share the first. The first call that succeeds is collective; later ones return the same device.
     *
     * @throws DeviceUnavailableException on every PE, with the reason, if any PE has none
     */
    Device device();

    /**
     * {@link #device()} on the GPU with that number among those that this process sees. PEs may name different ones.
     *
     * @throws IllegalStateException if this PE already uses another
     */
    Device device(int ordinal);

    /**
     * Completes this PE's operations, waits for every PE to close, and frees everything. Closing again does nothing.
     *
     * @throws JobFailedException if the job has failed and no call has told this PE yet
     */
    @Override
    void close();
}
