package org.oshmem.runtime.stall;

import org.oshmem.spi.Waiter;

/**
 * What a PE is doing, for a report.
 *
 * @param doing such as "in barrierAll() at Main.java:12"
 * @param awaited the PE that it waits for, or {@link Waiter#ANY_PE}
 */
record PeActivity(String doing, boolean isWaiting, int awaited, boolean isInCollective) {
    static PeActivity notWaiting(String doing) {
        return new PeActivity(doing, false, Waiter.ANY_PE, false);
    }
}
