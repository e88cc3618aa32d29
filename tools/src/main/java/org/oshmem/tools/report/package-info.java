/** Reads a trace, in memory that does not grow with its length, and makes the page of {@code oshmem report}. */
@NullMarked
package org.oshmem.tools.report;

import org.jspecify.annotations.NullMarked;
