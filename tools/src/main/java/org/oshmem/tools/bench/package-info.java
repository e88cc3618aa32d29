/**
 * The programs behind {@code oshmem bench} and {@code oshmem tune}. The cases and the timing method match those of the
 * other libraries' benchmarks in {@code itests/peers}.
 *
 * <p>A {@code Case} is one kind of operation, and a <em>row</em> is a case at one size, with its {@code Buffers}.
 * {@code Stopwatch} times a row in batches of iterations, and a {@code Race} times several algorithms against each
 * other.
 *
 * <p>The command builds a {@code BenchPlan} or {@code TunePlan} on its main thread. Each PE then runs
 * {@code BenchProgram} or {@code TuneProgram} on its own thread. No threads are started here.
 */
@NullMarked
package org.oshmem.tools.bench;

import org.jspecify.annotations.NullMarked;
