/** The checks of {@code oshmem doctor}. */
@NullMarked
package org.oshmem.tools.doctor;

import org.jspecify.annotations.NullMarked;
