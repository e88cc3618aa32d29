/**
 * {@code scoll/nccl}: a team's collectives and large messages on the GPU, through NVIDIA's NCCL.
 *
 * <p>{@code NcclComponent} makes the offers. {@code Connector} has a team's members agree whether to use NCCL, and opens
 * their {@code Communicator}, through which {@code NcclCollective} and {@code NcclPipes} make every call. {@code Nccl} is
 * the binding, and {@code Installation} finds the library.
 *
 * <p>Calls run on the thread that makes them. The runtime's watch polls for errors, and each communicator is destroyed
 * or aborted on a thread of its own, {@code oshmem-nccl-end}.
 */
@NullMarked
package org.oshmem.scoll.nccl;

import org.jspecify.annotations.NullMarked;
