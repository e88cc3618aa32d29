/**
 * The arithmetic of reductions. A team's {@code Accumulators} makes an accumulator for each pair of element type and
 * operation. They work on small Java arrays, whose loops the JIT vectorises. Averages have classes of their own where the
 * plain sum could overflow. {@code ScalarReduction} serves a few elements without those arrays.
 *
 * <p>Only the thread that is in a team's call uses that team's accumulators.
 */
@NullMarked
package org.oshmem.runtime.reduce;

import org.jspecify.annotations.NullMarked;
