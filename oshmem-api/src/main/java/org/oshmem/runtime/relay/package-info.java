/**
 * Carries messages in GPU memory between PEs that do not map each other's, with nothing but the host's transport. A
 * stream hands a {@code Task} to the {@code Relay} through a {@code Channel}, and waits until it is done. Each
 * {@code Lane} matches the messages between two PEs. Headers and small messages travel in {@code Rings}, and large ones
 * in {@code Chunks}; the {@code Copier} moves both to and from the GPU. No kernel runs, so none of this waits for a
 * multiprocessor or a time slice.
 *
 * <p>The program's threads open channels and start tasks. Everything else runs on the relay's thread.
 */
@NullMarked
package org.oshmem.runtime.relay;

import org.jspecify.annotations.NullMarked;
