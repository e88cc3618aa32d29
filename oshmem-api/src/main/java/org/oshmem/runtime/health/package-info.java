/**
 * Whether a PE is open, closed or part of a failed job. Every call checks {@code Health}, which keeps the job's first
 * {@code Failure}. {@code Errors} has the pieces of messages that many calls share.
 *
 * <p>Any thread may check or fail a job, including the bootstrap's and the transports'.
 */
@NullMarked
package org.oshmem.runtime.health;

import org.jspecify.annotations.NullMarked;
