/**
 * Tests that a job that goes wrong ends soon, names the PE at fault and leaves nothing behind.
 * {@code ThreadFailureTest} and {@code ProcessFailureTest} have exceptions and exits, and {@code StallTest} has
 * timeouts and deadlocks. {@code FaultCampaignTest} and {@code SoakTest} are short forms of what {@code itests/stress}
 * runs.
 *
 * <p>JUnit's threads start the jobs, whose PEs are threads of this JVM or launched processes.
 */
package org.oshmem.itests.failure;
