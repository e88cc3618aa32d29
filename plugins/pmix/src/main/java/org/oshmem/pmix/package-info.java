/**
 * {@code bootstrap/pmix}: joins a job through the PMIx server of the launcher (mpirun or srun) that started this
 * process.
 *
 * <p>{@code PmixComponent} makes a {@code PmixBootstrap} for each job. They all use the process's one {@code Pmix}
 * connection, which calls the C library through JNA with the constants in {@code PmixH}.
 *
 * <p>The thread {@code oshmem-pmix} runs the all-gathers, and any thread may abort. {@code Ending} decides, in the
 * shutdown hook {@code oshmem-pmix-exit}, how the process leaves. The library's own native threads never call into Java.
 */
@NullMarked
package org.oshmem.pmix;

import org.jspecify.annotations.NullMarked;
