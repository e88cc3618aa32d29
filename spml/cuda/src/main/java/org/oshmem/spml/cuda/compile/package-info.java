/**
 * Turns CUDA source into machine code. Nothing here needs a GPU or its driver.
 *
 * <p>A {@code KernelSource} is a source with its headers, and {@code Nvrtc} compiles it. {@code Toolchain} chooses
 * the NVRTC for a driver and a GPU, and {@code KernelCache} keeps each result on disk, in a {@code CacheFile}.
 * {@code ModuleImage} checks compiled code before the driver loads it. A {@code HeaderPart} is what a
 * component adds to {@code oshmem.cuh}.
 *
 * <p>Threads: any thread may enter. {@code KernelCache.start} runs the compiler on a thread for each source, named
 * {@code oshmem-compile-} and the source's name.
 */
@NullMarked
package org.oshmem.spml.cuda.compile;

import org.jspecify.annotations.NullMarked;
