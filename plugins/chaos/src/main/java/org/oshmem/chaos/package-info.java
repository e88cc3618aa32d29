/**
 * {@code spml/chaos}: a transport wrapper that delays and reorders operations as far as the specification allows, so
 * that a missing fence or quiet shows on a single host. It can also simulate several hosts and a cost per message.
 *
 * <p>{@code ChaosComponent} wraps each host transport in a {@code ChaosTransport}. For each context,
 * {@code SimulatedNetworkSpml} hides the remote PEs' memory and charges for messages, and {@code ReorderingSpml} queues
 * operations in a {@code Backlog} with delays from {@code RandomDelays}.
 *
 * <p>Any thread that uses a context enters here. If a seed is set, each wrapped transport also starts the daemon thread
 * {@code oshmem-chaos-<pe>}, which delivers the operations that are due. A backlog has its own lock.
 */
@NullMarked
package org.oshmem.chaos;

import org.jspecify.annotations.NullMarked;
