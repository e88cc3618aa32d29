package org.oshmem.device;

import org.oshmem.Span;
import org.oshmem.Team;

/**
 * A CUDA kernel together with its launch options, from {@link DeviceModule#kernel}. It is immutable: the methods whose
 * names start with {@code with} return a changed copy.
 *
 * <h2>The limit on the grid</h2>
 *
 * <p>A block that waits for another PE keeps its place on the GPU. If the grid is larger than the GPU can run at once,
 * waiting blocks can keep out the very blocks that they wait for, and the job hangs. So a kernel that takes an
 * {@code oshmem::Shmem} or a team may by default have at most {@link #maxBlocks} blocks. {@link #withoutWaits} and
 * {@link #withWaitingBlocks} lift that limit where it is safe.
 */
public interface DeviceKernel {
    /**
     * Enqueues the kernel on a stream, and returns without waiting for it.
     *
     * @param grid the number of blocks in each dimension
     * @param block the number of threads of a block in each dimension
     * @param arguments one for each of the kernel's parameters, in order: a device {@link Span} for a pointer, a
     *     {@link Team} for an {@code oshmem::Team}, and for a number a primitive of the same size. If the first
     *     parameter is an {@code oshmem::Shmem}, leave it out; the library fills it in.
     * @throws IllegalArgumentException if the arguments do not match the parameters, a block has more threads than the
     *     kernel allows, or the grid exceeds the limit that is described above
     */
    void launch(DeviceStream stream, Dim3 grid, Dim3 block, Object... arguments);

    /**
     * Like {@link #launch(DeviceStream, Dim3, Dim3, Object...)}, for a one-dimensional grid.
     *
     * @param blocks the number of blocks
     * @param threads the number of threads in each block
     */
    default void launch(DeviceStream stream, int blocks, int threads, Object... arguments) {
        launch(stream, new Dim3(blocks, 1, 1), new Dim3(threads, 1, 1), arguments);
    }

    /**
     * Returns how many blocks of this kernel each PE can have running at once, even while all the PEs that share its
     * GPU do the same.
     *
     * @param threads the number of threads in each block
     * @throws IllegalArgumentException if the kernel cannot have blocks of that size
     */
    int maxBlocks(int threads);

    /**
     * Returns a copy that is launched with dynamic shared memory.
     *
     * @param bytes the amount for each block
     */
    DeviceKernel withSharedMemory(int bytes);

    /**
     * Returns a copy that may have a grid of any size. By calling this you promise that the kernel makes no wait and no
     * collective call, so that it cannot deadlock; it may still put and get.
     */
    DeviceKernel withoutWaits();

    /**
     * Returns a copy that may have a grid of any size, on the promise that only a few of its blocks ever wait or make a
     * collective call.
     *
     * @param blocks the most blocks that do so. For a large grid to be accepted, this must be less than
     *     {@link #maxBlocks}, so that the other blocks have room to run.
     */
    DeviceKernel withWaitingBlocks(int blocks);
}
