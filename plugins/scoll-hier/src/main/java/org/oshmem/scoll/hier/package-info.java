/**
 * {@code scoll/hier}: collectives in levels, for teams that span hosts or NUMA nodes.
 *
 * <p>{@code Levels} divides a team into <em>clusters</em>, each led by its first member, and the {@code TwoLevel}
 * algorithms are made of calls on the clusters and on the leaders. A host's cluster is a team like any other, so it can be
 * divided by NUMA node in its turn. The other algorithms serve members that are each alone on a host, as the leaders are:
 * they exchange one-way messages through an {@code Inbox}.
 *
 * <p>An algorithm object belongs to one member of one team, and takes one call at a time. No threads are started here.
 */
@NullMarked
package org.oshmem.scoll.hier;

import org.jspecify.annotations.NullMarked;
