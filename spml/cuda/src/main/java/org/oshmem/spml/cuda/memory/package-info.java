/**
 * The memory that a PE's GPU can address: its own device memory ({@code DevicePool}), page-locked host memory ({@code
 * PinnedMemory}), and the device memory of the other PEs on this host ({@code PeerMemory}). {@code PeerTable} finds out
 * which of those it can map.
 *
 * <p>Threads: any thread may enter, and looking up a peer's address takes no lock. When PEs share a JVM,
 * the last PE to detach a region frees it, so another PE's thread may enter a {@code DevicePool}. This package starts no
 * thread.
 */
@NullMarked
package org.oshmem.spml.cuda.memory;

import org.jspecify.annotations.NullMarked;
