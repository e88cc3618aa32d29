/**
 * Stream-ordered collectives for any team on GPUs, made of messages through its {@link org.oshmem.spi.GpuTeam#pipes} and
 * one kernel that reduces. They work in two levels, so that as little as possible travels between islands.
 * {@code Layout} says who stands in for whom, {@code Steps} enqueues, and {@code Movement} and {@code Reductions} are the
 * algorithms.
 *
 * <p>Only the thread that makes a collective call enters here.
 */
@NullMarked
package org.oshmem.scoll.device.piped;

import org.jspecify.annotations.NullMarked;
