package org.oshmem.runtime.message;

import org.oshmem.spi.Waiter;

/** How a team's messages travel when their spans are not on the host. */
public interface DeviceMessages {
    /**
     * Throws if the messages cannot travel, before any has started. If they are the steps of a collective call, this
     * runs inside that call, and throws on every member.
     */
    default void prepare() {}

    /** Moves or enqueues the first {@code count} messages. {@code waiter} is for any wait for their end. */
    void run(Message[] messages, int count, Waiter waiter);
}
