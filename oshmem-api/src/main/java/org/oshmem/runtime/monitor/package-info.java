/**
 * Tells monitor components, and the built-in {@code Statistics}, of each call. {@code Monitors} does the telling, and
 * {@code MonitoredSpml} times one-sided operations. A job without monitors makes none of this.
 *
 * <p>Whichever thread made a call reports it.
 */
@NullMarked
package org.oshmem.runtime.monitor;

import org.jspecify.annotations.NullMarked;
