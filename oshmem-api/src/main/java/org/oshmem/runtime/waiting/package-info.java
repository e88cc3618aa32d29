/**
 * How a thread waits. Every wait pauses in {@code Backoff}, and says what it is for with a {@code WaitSubject}. One
 * that lasts becomes a {@code WaitRecord} in the PE's {@code WaitRegistry}.
 *
 * <p>Every thread that waits enters here. The stall detector's thread reads the registry.
 */
@NullMarked
package org.oshmem.runtime.waiting;

import org.jspecify.annotations.NullMarked;
