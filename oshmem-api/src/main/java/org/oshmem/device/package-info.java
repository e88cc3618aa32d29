/**
 * Communication on NVIDIA GPUs. Start at {@link org.oshmem.Shmem#device()}, which returns the PE's
 * {@link org.oshmem.device.Device}. There are three ways to use it:
 *
 * <ul>
 *   <li>Pass its symmetric arrays to the ordinary calls of {@link org.oshmem.Context} and {@link org.oshmem.Team}.
 *   <li>Enqueue operations on a {@link org.oshmem.device.DeviceStream}, so that the host need not wait for them, and
 *       optionally record them as a {@link org.oshmem.device.DeviceGraph}.
 *   <li>Write CUDA kernels that communicate by themselves through {@code oshmem.cuh}, and launch them as a
 *       {@link org.oshmem.device.DeviceKernel}.
 * </ul>
 *
 * <p>The conventions and common exceptions of {@link org.oshmem} apply here too. Do not implement these interfaces,
 * because later releases will add methods to them.
 */
@NullMarked
package org.oshmem.device;

import org.jspecify.annotations.NullMarked;
