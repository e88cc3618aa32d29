/** What stands behind the API: jobs, heaps, routing, teams and waiting. Internal: nothing here is promised. */
@NullMarked
package org.oshmem.runtime;

import org.jspecify.annotations.NullMarked;
