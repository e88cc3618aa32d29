/**
 * Helpers that know nothing of a job: sizes, hashes, the numbering of a team's {@code Members}, and
 * {@code LibraryThread}, which tells the library's threads from the program's.
 *
 * <p>Any thread may use them.
 */
@NullMarked
package org.oshmem.runtime.util;

import org.jspecify.annotations.NullMarked;
