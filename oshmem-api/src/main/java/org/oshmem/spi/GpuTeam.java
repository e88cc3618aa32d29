package org.oshmem.spi;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;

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
         * Returns an error that is to fail the job, or null if there is none. One thread of the runtime polls it a few
         * times a second, so it must not block.
         */
        default @Nullable String fault() {
            return null;
        }

        /**
         * Returns whether a graph may hold on to it. If so, it is not closed with its team, but at the end of the job, after
         * the program's graphs.
         */
        default boolean isInGraphs() {
            return false;
        }

        /**
         * Releases it, some time after the team has closed. Unless the job has failed, no member's GPU has work then,
         * and all members close their resources in the same order.
         */
        @Override
        void close();
    }

    /**
     * The runtime's own pipes, in a form that runs beside another library's work. They check what that library does not:
     * the job fails if a message's two ends differ, or if one of them has left.
     */
    interface SidePipes extends GpuKernels.Pipes {
        /** Adds one end of a message whose data the other library carries. It keeps its place among the messages. */
        void addHeader(boolean sends, int member, Memory memory, ElementType<?> type, long count);

        /**
         * Enqueues the start of the messages that were added. What the stream does until {@link #await} runs beside them
         * if the job has a {@linkplain #relayedAlltoallv relay}, and otherwise after them.
         */
        void start(Gpu.Stream stream);

        /** Enqueues a wait for the end of the messages that were started. */
        void await(Gpu.Stream stream);

        @Override
        default void launch(Gpu.Stream stream) {
            start(stream);
            await(stream);
        }
    }

    /** Returns the team's members. */
    Group group();

    /**
     * Returns whether the team is the world. That one is set up as the GPU is opened, while no kernel is running, so only
     * then may a component {@linkplain GpuKernels#load load} code.
     */
    boolean isWorld();

    /** Returns this PE's GPU. */
    Gpu gpu();

    /** Returns a waiter for waits on the host, such as for another library to connect. Pass it {@link Waiter#ANY_PE}. */
    Waiter waiter();

    /** Logs a warning, as {@link Job#warn} does. */
    void warn(String message);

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
     * Returns pipes that never use a component's. Unlike {@link #pipes}, {@link ScollComponent#messages} may ask for them.
     * The same rules apply otherwise.
     */
    SidePipes sidePipes();

    /**
     * Returns a stream-ordered {@link Collective#ALLTOALLV} that a thread of the host carries out. Pipes cannot, since the
     * counts are not known when the call is enqueued. Collective, and only for setting up.
     *
     * @return null if the job has no such thread, because it has at most 32 PEs and all map each other's GPU memory
     */
    @Nullable
    Algorithm relayedAlltoallv();
}
