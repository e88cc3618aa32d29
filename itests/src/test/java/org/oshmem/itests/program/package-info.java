/**
 * The programs that tests run as jobs. {@code Scenarios} is the main class of most, {@code Launch} starts it, and
 * {@code RunningJob} holds a job whose processes a test wants to signal.
 *
 * <p>The threads of PEs enter the programs, often in a launched JVM that has AssertJ but not JUnit. JUnit's threads
 * enter {@code Launch} and {@code RunningJob}. This package uses only {@code model}, {@code fake} and {@code support}.
 */
package org.oshmem.itests.program;
