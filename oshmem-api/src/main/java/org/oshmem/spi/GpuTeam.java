package org.oshmem.spi;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One sequence of a team's work on the GPU, as a component sees it. A team has two: its collectives, and the program's
 * messages. The work of one sequence runs in order, even on different streams, and is made by one thread at a time.
 * Implemented by the runtime.
 *
 * <p>A component sets itself up for a sequence in {@link Candidate#withSetUp} or {@link ScollComponent#messages}. All
 * members are then in the same call, and must make the same collective calls of this interface in the same order.
 */
public interface GpuTeam {
    /** What a component holds for a sequence, such as another library's communicator. */
    interface Resource extends AutoCloseable {
        /**
         * Says that the job has failed. It must end whatever its work on the GPU waits for. It may be called from any
         * thread and more than once, and must not block.
         */
        default void abort() {}

        /**
         * Releases it, some time after the team has closed. Unless the job has failed, no member's GPU has work then,
         * and all members close their resources in the same order.
         */
        @Override
        void close();
    }

    /** Returns the team's members. */
    Group group();

    /** Returns this PE's GPU. */
    Gpu gpu();

    /** Returns a waiter for waits on the host, such as for another library to connect. Pass it {@link Waiter#ANY_PE}. */
    Waiter waiter();

    /**
     * Returns what each member passed, by its number. Collective, and only for setting up.
     *
     * @param mine at most 4000 bytes
     */
    List<byte[]> allGather(byte[] mine);

    /**
     * Returns the sequence's resource of that class, and makes it if there is none yet. A component's algorithms and
     * pipes can share something this way.
     */
    <T extends Resource> T resource(Class<T> type, Supplier<T> maker);

    /**
     * Returns pipes between all members, whether or not they map each other. The team's algorithms share them, so each
     * call must receive every message that it sends. The first call is collective, and only for setting up.
     *
     * @throws org.oshmem.ShmemException on every member, if the GPU has no {@link Gpu#kernels}
     */
    GpuKernels.Pipes pipes();

    /**
     * Returns a stream-ordered {@link Collective#ALLTOALLV} that a thread of the host carries out. Pipes cannot, since the
     * counts are not known when the call is enqueued. Collective, and only for setting up.
     *
     * @return null if the job has no such thread, because it has at most 32 PEs and all map each other's GPU memory
     */
    @Nullable
    Algorithm relayedAlltoallv();
}
