/** {@code monitor/trace}: a timeline and exact totals for each PE, in the format that {@code docs/tracing.md} promises. */
@NullMarked
package org.oshmem.trace;

import org.jspecify.annotations.NullMarked;
