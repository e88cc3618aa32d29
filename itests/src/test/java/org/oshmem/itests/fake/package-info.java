/**
 * Components that stand in for hardware, or count calls. {@code EmulatedComponent} is a network and a GPU made of host
 * memory, {@code TwoHostsComponent} splits one host in two, and {@code CountingComponent} counts collectives.
 *
 * <p>The runtime finds them through the service files and calls them on the threads of the PEs. This package uses only
 * {@code support}.
 */
package org.oshmem.itests.fake;
