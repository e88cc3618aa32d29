/** {@code spml/cuda}: heaps in GPU memory, for PEs that share one GPU. Its public types serve {@code scoll/device} alone. */
@NullMarked
package org.oshmem.spml.cuda;

import org.jspecify.annotations.NullMarked;
