/** GPUs: symmetric arrays in their memory, streams and kernels. The interfaces here are not for implementing. */
@NullMarked
package org.oshmem.device;

import org.jspecify.annotations.NullMarked;
