/**
 * Finds out why a job stands still, and ends it only on proof. Each PE has a {@code StallWatchdog}, which asks the
 * others through a {@code RollCall} and is answered by their {@code Respondent}s. {@code PeerCheck} finds a peer that
 * has made a different call or has left, {@code DeadlockSearch} finds PEs that wait for each other, and
 * {@code StallReport} puts it into words. {@code FailureRelay} spreads a failure where the bootstrap cannot.
 *
 * <p>All of that runs on the watchdog's thread, or the relay's. The program's threads only add to a
 * {@code CallHistory}.
 */
@NullMarked
package org.oshmem.runtime.stall;

import org.jspecify.annotations.NullMarked;
