/**
 * How PEs meet and exchange set-up data. {@code ThreadJob} joins PEs that are threads, and {@code EmbeddedBootstrap}
 * those that bring their own all-gather. A {@code SetupGather} runs over a bootstrap or, as a {@code MemoryGather},
 * over symmetric memory.
 *
 * <p>The thread that starts or closes a PE enters here, or the one that is in a collective call. Any thread may abort a
 * job.
 */
@NullMarked
package org.oshmem.runtime.bootstrap;

import org.jspecify.annotations.NullMarked;
