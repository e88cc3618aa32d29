/**
 * {@code transfer/proxy}: lets kernels reach PEs whose memory they do not map, through a thread on each PE's host.
 *
 * <p>Kernels write requests into rings in pinned memory. A {@code Lane} drains one ring into batches, which
 * {@code Outboxes} sends to the target over the transport for host memory. There a {@code Server} runs them on the GPU,
 * with the {@code ServingKernel} or else the {@code Copier}, and sends the answers back.
 *
 * <p>A large put or get is a <em>bulk</em> request, which holds only the address of its data. The {@code BulkSender}
 * cuts it into pieces, each of which passes through one of the {@code Bounces} to the target's {@code BulkServer}, or
 * back. At both ends, {@code BounceCopies} moves it between that buffer and the GPU.
 *
 * <p>Threads: {@code Proxy} starts one for each PE, {@code oshmem-proxy-N}, which runs all of the above. The program's
 * threads only open and close the proxy, and add and remove {@code Regions}.
 */
@NullMarked
package org.oshmem.transfer.proxy;

import org.jspecify.annotations.NullMarked;
