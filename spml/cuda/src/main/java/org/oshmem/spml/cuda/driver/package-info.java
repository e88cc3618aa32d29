/**
 * The bindings to NVIDIA's driver, and the state that all PEs and jobs of a process share.
 *
 * <p>{@code Driver}, {@code Introspection} and {@code Nvml} declare the native functions. {@code Gpus} starts the driver and chooses a
 * GPU for each PE; {@code CudaContext} holds that GPU's context and streams, and loads the library's kernels ({@code
 * BuiltIns}). {@code Seat}, {@code Placement} and {@code GpuShare} say how the PEs share the GPUs. {@code GraphGate} and {@code
 * LaunchTurns} keep the driver from queueing a kernel behind another that is waiting for it.
 *
 * <p>Threads: those of every PE in the process enter at once. A thread must call {@code CudaContext.makeCurrent} before
 * it calls the driver. This package starts no thread.
 */
@NullMarked
package org.oshmem.spml.cuda.driver;

import org.jspecify.annotations.NullMarked;
