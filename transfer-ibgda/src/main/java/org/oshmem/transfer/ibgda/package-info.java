/**
 * {@code transfer/ibgda}: lets kernels post requests to an mlx5 NIC themselves (InfiniBand GPUDirect Async).
 *
 * <p>The Java side only sets up. {@code Ports} lists the host's usable ports, and {@code PciTree} picks the nearest to
 * the GPU. {@code Ibgda} opens a {@code Connection} to each PE on that {@code Nic}, registers the heap, and maps the
 * queues that {@code Mlx5} finds into the GPU.
 *
 * <p>Threads: the program's threads enter for that set-up. {@code NicEvents} starts {@code oshmem-nic-events-N}, which
 * sleeps until the NIC reports something. {@code Doorbells} starts {@code oshmem-doorbells-N}, only if the GPU cannot
 * map the NIC's doorbell registers.
 */
@NullMarked
package org.oshmem.transfer.ibgda;

import org.jspecify.annotations.NullMarked;
