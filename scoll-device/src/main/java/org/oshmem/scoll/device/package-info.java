/** {@code scoll/device}: each collective on device arrays is one kernel, in which the PEs wait for each other. */
@NullMarked
package org.oshmem.scoll.device;

import org.jspecify.annotations.NullMarked;
