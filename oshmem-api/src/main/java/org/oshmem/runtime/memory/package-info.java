/**
 * The symmetric heap, and typed views of memory. A {@code Heap} hands out {@code SymmetricArray}s; those and the spans
 * of local memory are {@code AbstractSpan}s, which hold the checks on arguments. What differs between memory spaces is
 * behind {@code SpaceAccess}.
 *
 * <p>Any of the program's threads may use spans. A heap changes only inside a collective call on the world, so one
 * thread at a time does that.
 */
@NullMarked
package org.oshmem.runtime.memory;

import org.jspecify.annotations.NullMarked;
