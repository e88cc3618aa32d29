/**
 * One-sided operations: puts, gets, atomics, waits and locks. {@code RuntimeContext} has the fast paths for mapped
 * peers and {@code ContextCore} the rest. {@code CompletionGuard} keeps them from overtaking a collective;
 * {@code ElementWaits} and {@code Locks} wait.
 *
 * <p>Any number of the program's threads may be in here at once.
 */
@NullMarked
package org.oshmem.runtime.access;

import org.jspecify.annotations.NullMarked;
