package org.oshmem.runtime.team;

import org.oshmem.runtime.algorithm.TeamControl;
import org.oshmem.runtime.collective.Collectives;
import org.oshmem.runtime.message.Messages;
import org.oshmem.runtime.message.ValueMessages;
import org.oshmem.runtime.message.VariableAlltoall;
import org.oshmem.runtime.stall.StallWatchdog;
import org.oshmem.runtime.util.ByteSizes;
import org.oshmem.spi.Segments;

/**
 * Where the parts of a team's own region lie, in bytes from its start. {@link TeamControl} comes first.
 *
 * @param counts the counts of a collect
 * @param headers the headers of an alltoallv
 * @param messages the pipes of the user's messages
 * @param blocks the pipes of an alltoallv
 * @param values the pipes of values
 * @param watchdog the stall detector's mailboxes, which only the world has
 */
record TeamLayout(long counts, long headers, long messages, long blocks, long values, long watchdog, long bytes) {
    static TeamLayout of(int size, boolean isWorld) {
        long counts = TeamControl.bytes(size);
        long headers = counts + ByteSizes.roundUp(Collectives.bytes(size), Segments.FLAG_SPACING);
        long messages = headers + ByteSizes.roundUp(VariableAlltoall.headerBytes(size), Segments.FLAG_SPACING);
        long blocks = messages + Messages.bytes(size);
        long values = blocks + Messages.bytes(size);
        long watchdog = ByteSizes.roundUp(values + ValueMessages.bytes(size), Segments.FLAG_SPACING);
        long end = watchdog + (isWorld ? StallWatchdog.bytes(size) : 0);
        return new TeamLayout(
                counts, headers, messages, blocks, values, watchdog, ByteSizes.roundUp(end, ByteSizes.PAGE));
    }

    /** The buffers of large messages follow the world's part of the job's first region. Their size depends on the job. */
    long outbox() {
        return bytes;
    }
}
