/**
 * How a thread waits. Every wait pauses in {@code Backoff}, and says what it is for with a {@code WaitSubject}. One
 * that lasts becomes a {@code WaitRecord} in the PE's {@code WaitRegistry}.
 *
 * <p>On one host such a wait sleeps. The {@code Lookout} polls the memory of each sleeper's {@code Watch}, which is its own
 * words or the job's {@code Activity}, and wakes it through a {@code Doorbell}.
 *
 * <p>Every thread that waits enters here. The stall detector's thread reads the registry.
 */
@NullMarked
package org.oshmem.runtime.waiting;

import org.jspecify.annotations.NullMarked;
