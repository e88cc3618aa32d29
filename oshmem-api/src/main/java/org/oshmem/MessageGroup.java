package org.oshmem;

/**
 * Sends and receives that progress together, from {@link Team#exchange}, so that no order of them can deadlock. Only
 * the members that send or receive take part.
 *
 * <p>Messages between two members match in the order in which they are added and run. A message is a whole span of
 * any size; a send and its receive must agree in length and type, or the job fails with both. A group is all in host
 * memory or all in device memory, and messages match only within a memory space. A
 * group is for one thread and runs once: do not keep it.
 */
public interface MessageGroup {
    /** Adds a message to member {@code pe}. */
    MessageGroup send(Span<?> source, int pe);

    /** Adds a message from member {@code pe}. */
    MessageGroup recv(Span<?> dest, int pe);

    /** Returns when every source is free and every dest is filled. A send may or may not wait for its receive. */
    void run();
}
