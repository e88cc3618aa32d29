package org.oshmem.runtime.message;

import org.oshmem.spi.Waiter;

/** How a team's messages travel when their spans are not on the host. */
public interface DeviceMessages {
    /** Inside a collective call whose steps the messages are. If they cannot travel, it throws on every member. */
    default void prepare() {}

    /** Moves or enqueues the first {@code count} messages. {@code waiter} is for any wait for their end. */
    void run(Message[] messages, int count, Waiter waiter);
}
