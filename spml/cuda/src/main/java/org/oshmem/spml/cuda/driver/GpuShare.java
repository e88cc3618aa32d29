package org.oshmem.spml.cuda.driver;

/**
 * How much of its GPU one PE may fill with blocks that wait for other PEs. Such a block keeps its multiprocessor until
 * the peer's kernel has run, so there must always be room left for that kernel.
 *
 * @param multiprocessors those of the whole GPU
 * @param sharers the number of PEs that use this GPU
 * @param concurrent those of them, this PE included, whose kernels run side by side with this PE's
 */
public record GpuShare(int multiprocessors, int sharers, int concurrent) {
    /** The most blocks in a launch that waits. PEs that launch early then leave whole multiprocessors to the last. */
    public int waitingBlocks() {
        return Math.max(1, multiprocessors / sharers);
    }

    /**
     * The blocks that this PE can count on having resident at once. The PEs of one process divide the GPU among
     * them, and so do the clients of MPS. Other processes are time-sliced, and have the whole GPU during their slice.
     */
    public int residentBlocks(int blocksInMultiprocessor) {
        return blocksInMultiprocessor * multiprocessors / concurrent;
    }
}
