/** Finds components, reads parameters from their sources and checks them. Internal: nothing here is promised. */
@NullMarked
package org.oshmem.runtime.mca;

import org.jspecify.annotations.NullMarked;
