/**
 * Watches a host algorithm from inside a job, for faults that leave its results right. {@link
 * org.oshmem.testkit.inspect.StandIn} offers the algorithm to the runtime as {@link
 * org.oshmem.testkit.inspect.Inspection} has wrapped it. Not exported.
 */
@NullMarked
package org.oshmem.testkit.inspect;

import org.jspecify.annotations.NullMarked;
