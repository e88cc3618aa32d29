/**
 * Starts a PE and joins its parts. {@code Jobs} asks {@code PeSlots} which PE a thread means, and {@code Launchers}
 * what started the process. {@code Pe} assembles the parts, and {@code RuntimeShmem} is the result as the program sees
 * it. {@code Lifecycle} and {@code Shutdown} end it.
 *
 * <p>The program's threads enter here. {@code PeThreads} starts one for each PE of a job that runs in one JVM.
 *
 * <p>The subpackages are layers: each uses only those after it in team, device, message, collective, access, memory,
 * stall, monitor, transport, bootstrap, waiting, health, mca, reduce, util. Nothing in them is promised, even where it
 * is public.
 */
@NullMarked
package org.oshmem.runtime;

import org.jspecify.annotations.NullMarked;
