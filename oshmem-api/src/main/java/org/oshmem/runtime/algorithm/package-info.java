/**
 * Makes a team's algorithms, and gives them what they use. {@code AlgorithmTable} finds the algorithm for a call, and
 * {@code TeamAlgorithms} makes those that the table needs, with their scratch memory. {@code Subgroups} gives each part
 * into which an algorithm divides the team a table of its own. {@code TeamControl} carries the votes of all that.
 *
 * <p>Everything here runs inside a collective call, so on one thread at a time.
 */
@NullMarked
package org.oshmem.runtime.algorithm;

import org.jspecify.annotations.NullMarked;
