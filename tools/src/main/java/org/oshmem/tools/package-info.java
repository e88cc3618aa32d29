/** The {@code oshmem} command line. */
@NullMarked
package org.oshmem.tools;

import org.jspecify.annotations.NullMarked;
