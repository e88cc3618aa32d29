/**
 * The OpenSHMEM model: a job of processing elements (PEs) that read and write each other's symmetric arrays.
 *
 * <p>Start at {@link org.oshmem.Shmem}. Names and argument order are the specification's, without {@code shmem_} and
 * the type. Indices, counts and strides are in elements.
 *
 * <p>Every call checks its arguments before it writes anything. An index or extent outside an array throws
 * {@link java.lang.IndexOutOfBoundsException}; a bad PE, count or stride {@link java.lang.IllegalArgumentException};
 * and something freed or closed {@link java.lang.IllegalStateException}.
 *
 * <p>The interfaces here are not for implementing, save {@link org.oshmem.Shmem.Program}: they will gain methods.
 */
@NullMarked
package org.oshmem;

import org.jspecify.annotations.NullMarked;
