/**
 * {@code scoll/hier}: two-level collectives for teams that span several hosts. Members gather their data in the memory
 * of their host's <em>leader</em> (its first member), and the leaders exchange it over the network.
 *
 * <p>{@code HierComponent} offers the algorithms, {@code Hosts} groups the members by host, and {@code Relay}
 * implements the steps that they share. Only {@code RailReduce} lets non-leaders use the network.
 *
 * <p>An algorithm object belongs to one member of one team, and runs on the thread that makes the collective call, one
 * call at a time. No threads are started here.
 */
@NullMarked
package org.oshmem.scoll.hier;

import org.jspecify.annotations.NullMarked;
