package org.oshmem;

/**
 * Carries floods of tiny items between a team's members, in batches. From {@link Team#aggregator}; for one thread at a
 * time. Items from one member to another arrive in order.
 *
 * {@snippet :
 * for (int i = 0; aggregator.advance(i == keys.length); ) {
 *     while (i < keys.length && aggregator.push(keys[i], ownerOf(keys[i]))) {
 *         i++;
 *     }
 *     while (aggregator.pull()) {
 *         count(aggregator.item(0));
 *     }
 * }
 * }
 */
public interface Aggregator extends AutoCloseable {
    /** Queues an item of one word for member {@code pe}. False if there is no room: pull, advance and try again. */
    boolean push(long item, int pe);

    /** {@link #push(long, int)} for an item of any number of words. The array is copied. */
    boolean push(long[] item, int pe);

    /** Takes the next item that has arrived, for {@link #item} and {@link #sender}. False if there is none now. */
    boolean pull();

    /** A word of the item last pulled. */
    long item(int word);

    /** The member that pushed the item last pulled. */
    int sender();

    /**
     * Moves batches along. Returns false once every member is done and this one has pulled all that was pushed to it;
     * the aggregator is then ready for another round.
     *
     * @param done whether this member has pushed its last item of the round
     */
    boolean advance(boolean done);

    /** Collective, between rounds. Closing again does nothing. */
    @Override
    void close();
}
