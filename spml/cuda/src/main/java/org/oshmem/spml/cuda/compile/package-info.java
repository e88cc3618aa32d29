/**
 * Turns CUDA source into machine code. Nothing here needs a GPU or its driver.
 *
 * <p>A {@code KernelSource} is a source with its headers, {@code Nvrtc} compiles it, and {@code KernelCache} keeps the
 * result on disk. {@code ModuleImage} checks compiled code before the driver loads it. A {@code HeaderPart} is what a
 * component adds to {@code oshmem.cuh}.
 *
 * <p>Threads: any thread may enter, and the compiler runs on the calling thread. This package starts none.
 */
@NullMarked
package org.oshmem.spml.cuda.compile;

import org.jspecify.annotations.NullMarked;
