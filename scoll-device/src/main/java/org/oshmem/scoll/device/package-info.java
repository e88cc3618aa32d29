/**
 * {@code scoll/device}: collectives as CUDA code, both inside users' kernels and as kernels on a stream.
 *
 * <p>{@code KernelCollectives} supplies the headers for the first. For the second, {@code MailboxCollective} serves
 * small calls and {@code DirectCollective} large ones; both launch through {@code StreamKernels}. The
 * team's {@code Leaders} say who shares a GPU.
 *
 * <p>Threads: the one that makes a team's collective call enters, one at a time for each team. This package starts
 * none.
 */
@NullMarked
package org.oshmem.scoll.device;

import org.jspecify.annotations.NullMarked;
