/**
 * Parameters, and the choice of components. The {@code Registry} finds components, and reads and checks parameters from
 * their {@code Sources}. {@code Selection} orders a team's algorithms by their offers and the user's {@code Rule}s, and
 * {@code DeviceHeaders} composes the header for kernels.
 *
 * <p>The thread that starts a PE or makes a team enters here, and so do the tools, which use it without a job.
 */
@NullMarked
package org.oshmem.runtime.mca;

import org.jspecify.annotations.NullMarked;
