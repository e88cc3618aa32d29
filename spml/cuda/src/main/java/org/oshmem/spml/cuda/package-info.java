/** {@code spml/cuda}: heaps in GPU memory, streams, kernels and their header, for the PEs of one host. Its public types serve {@code scoll/device} alone. */
@NullMarked
package org.oshmem.spml.cuda;

import org.jspecify.annotations.NullMarked;
