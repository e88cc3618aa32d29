/**
 * Tests of device memory, streams and kernels. The classes named {@code Gpu...Test} need a GPU, and
 * {@code itests/gpu-suite} runs them from a distribution. Without one, {@code EmulatedDeviceTest} runs the
 * {@code DeviceContract} on host memory, and {@code SimulatedGpuTest} runs the transfers on a driver made of host
 * threads.
 *
 * <p>JUnit's threads start the jobs, and most assertions run on the threads of the PEs.
 */
package org.oshmem.itests.gpu;
