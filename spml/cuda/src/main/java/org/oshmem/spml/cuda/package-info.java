/**
 * {@code spml/cuda}: implements the transport SPI on NVIDIA GPUs, for the PEs of one host.
 *
 * <p>{@code CudaComponent} offers a {@code CudaTransport}, whose {@code CudaGpu} assembles one PE's memory and streams.
 * {@code CudaKernels} adds what communicating kernels need: their {@code DeviceState}, users' modules ({@code
 * CudaModule}, {@code CudaFunction}), two-sided messages ({@code CudaPipes}), and the {@code TransferPort} through which a
 * transfer component uses the GPU.
 *
 * <p>The packages below are, from the top down, {@code stream}, {@code memory}, {@code driver} and {@code compile}. Each
 * may use only those after it. Among the resources, {@code include/} holds the headers that users' kernels include, and
 * {@code kernels/} the library's own kernels.
 *
 * <p>Threads: any thread of the program may enter, and so may a transfer's thread. The runtime polls for kernels' faults
 * and aborts a failed job from threads of its own. This package starts none.
 */
@NullMarked
package org.oshmem.spml.cuda;

import org.jspecify.annotations.NullMarked;
