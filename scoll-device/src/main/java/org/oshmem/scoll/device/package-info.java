/** {@code scoll/device}: collectives as CUDA code, both inside users' kernels and as kernels on a stream. */
@NullMarked
package org.oshmem.scoll.device;

import org.jspecify.annotations.NullMarked;
