/**
 * {@code spml/ucx}: one-sided operations between hosts, on UCX's UCP layer.
 *
 * <p>{@code UcxComponent} makes a {@code UcxTransport} for each memory space, which owns a {@code WorkerPool}. A
 * context's {@code UcxSpml} gives each operation either to {@code NicOperations} (UCX's own puts, gets and atomics) or
 * to {@code CpuOperations} (active messages, which {@code Requests} serves on the target's CPU). Both put it in the
 * context's {@code OperationQueue}, which starts, orders and completes it. {@code Ucp}, {@code UcpH} and {@code Calls}
 * bind the C library.
 *
 * <p>Any thread that uses a context enters here. Each transport also starts the daemon thread
 * {@code oshmem-ucx-progress-<pe>}, which serves peers while the program computes and runs the {@code Heartbeat}. Each
 * worker has a lock, and UCX's callbacks run under it, on whichever thread is polling that worker.
 */
@NullMarked
package org.oshmem.spml.ucx;

import org.jspecify.annotations.NullMarked;
