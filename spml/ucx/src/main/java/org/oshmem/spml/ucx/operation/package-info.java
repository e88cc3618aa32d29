/**
 * A context's operations, from the call until they are complete.
 *
 * <p>A context's {@code UcxSpml} gives each operation either to {@code NicOperations} (UCX's own puts, gets and
 * atomics) or to {@code CpuOperations} (active messages, which the target's CPU serves). Both put it in the context's
 * {@code OperationQueue}, which starts, orders and completes it.
 *
 * <p>The program's threads queue operations. Whichever thread is polling the context's worker may start or finish them,
 * under that worker's lock.
 */
@NullMarked
package org.oshmem.spml.ucx.operation;

import org.jspecify.annotations.NullMarked;
