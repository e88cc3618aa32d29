/**
 * Runs the real algorithms in virtual time, against a {@code Model} of a machine. A {@code SimulatedTeam} gives each member
 * an algorithm table over a {@code SimulatedSpml}, and the {@code Scheduler} runs the members in the order of their clocks.
 * {@code Links} says when each message arrives. Flags are really written, but payloads are only charged for.
 *
 * <p>Each member is a virtual thread, and only one runs at a time, so nothing here needs a lock.
 */
@NullMarked
package org.oshmem.runtime.simulation;

import org.jspecify.annotations.NullMarked;
