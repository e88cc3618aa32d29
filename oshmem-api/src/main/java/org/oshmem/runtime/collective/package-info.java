/**
 * Checks, numbers and runs a team's calls. For each of the {@code Collectives}, {@code CollectiveChecks} checks the
 * arguments, {@code TeamCore} admits one call at a time and describes it in a {@code CollectiveCall}, and the
 * team's {@code AlgorithmTable} gives the algorithm.
 *
 * <p>{@code SpanCollectives} and {@code SpanChecks} do the same for spans that need not be symmetric, with a
 * {@code Stager} for algorithms that need them to be. {@code Scalars} and {@code UserReductions} build on those.
 *
 * <p>One thread at a time is in a call on a team: one of the program's, the PE's
 * {@code ProgressEngine}, or the thread of the team's {@code CollectiveQueue}. The stall detector's thread reads the text of the current call.
 */
@NullMarked
package org.oshmem.runtime.collective;

import org.jspecify.annotations.NullMarked;
