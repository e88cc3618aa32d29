/**
 * Components and their parameters, after Open MPI's Modular Component Architecture.
 *
 * <p>A {@link org.oshmem.mca.Component} declares each {@link org.oshmem.mca.Param} once, reads it from
 * {@link org.oshmem.mca.Settings}, and answers its framework's query with an {@link org.oshmem.mca.Offer}.
 */
@NullMarked
package org.oshmem.mca;

import org.jspecify.annotations.NullMarked;
