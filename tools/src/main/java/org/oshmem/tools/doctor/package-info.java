/**
 * The checks of {@code oshmem doctor}. {@code HostChecks} looks at the JDK and the memory, {@code LimitChecks} at the
 * kernel's limits, and {@code ComponentChecks} runs each component's probes. All return {@code Finding}s, and run on the
 * command's main thread.
 */
@NullMarked
package org.oshmem.tools.doctor;

import org.jspecify.annotations.NullMarked;
