/** The launcher: it starts a job's JVMs, wires them up, passes on their output and ends them together. */
@NullMarked
package org.oshmem.tools.launch;

import org.jspecify.annotations.NullMarked;
