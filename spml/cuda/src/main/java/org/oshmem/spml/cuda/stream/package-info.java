/**
 * Enqueues work on CUDA streams, and makes that work end when the job has failed.
 *
 * <p>{@code CudaStream} is one stream, and {@code CudaGraph} is work captured from one. {@code KernelLauncher} launches
 * the library's own kernels, {@code StreamWords} enqueues writes and waits that need no kernel, and {@code HostCopies}
 * makes the host's blocking puts and gets, through {@code StagedCopies} or {@code HostPins}. After a failure, {@code KernelWatch} tells waiting kernels to give up, and
 * {@code StreamReleaser} unblocks waiting streams.
 *
 * <p>Threads: any thread of the program, or of a transfer, may use a stream; a {@code KernelLauncher} or a {@code
 * StreamWords} is for one thread at a time. The runtime's threads poll {@code KernelWatch}. The threads {@code oshmem-gpu-copy} of
 * {@code ChunkCopiers} sleep except during a long copy. {@code oshmem-stream-releaser} runs only after a failure, and only in a job whose streams wait for peers.
 */
@NullMarked
package org.oshmem.spml.cuda.stream;

import org.jspecify.annotations.NullMarked;
