package org.oshmem.runtime.message;

import java.util.Arrays;
import org.oshmem.spi.Waiter;

/**
 * Carries out a group's messages on the host. Only the first unfinished message of each lane can make progress, so the
 * messages of a lane are chained, and only those heads are polled. The work thus grows in step with the messages.
 */
final class LaneSchedule {
    private static final int NONE = -1;

    /** For each lane, the group's first message in it while the chains are being built, and otherwise NONE. */
    private final int[] firstInLane;

    /** The first unfinished message of each lane that has one, in the order in which the lanes appear in the group. */
    private final int[] heads;

    LaneSchedule(int lanes) {
        this.firstInLane = new int[lanes];
        this.heads = new int[lanes];
        Arrays.fill(firstInLane, NONE);
    }

    void complete(Message[] messages, int size, Waiter waiter) {
        long state = Waiter.START;
        for (int active = chain(messages, size); active > 0; ) {
            boolean advanced = false;
            int remaining = 0;
            for (int i = 0; i < active; i++) {
                int head = heads[i];
                while (head != NONE) {
                    Message message = messages[head];
                    advanced |= message.advance();
                    if (!message.done) {
                        heads[remaining++] = head;
                        break;
                    }
                    head = message.nextInLane;
                }
            }
            active = remaining;
            state = advanced ? Waiter.START : waiter.idle(state, messages[heads[0]].awaited());
        }
    }

    /** Links each message to the next in its lane, gives it its ticket, and returns the number of heads. */
    private int chain(Message[] messages, int size) {
        for (int i = size - 1; i >= 0; i--) {
            messages[i].nextInLane = firstInLane[messages[i].lane];
            firstInLane[messages[i].lane] = i;
        }
        int active = 0;
        for (int i = 0; i < size; i++) {
            Message message = messages[i];
            message.takeTicket();
            if (firstInLane[message.lane] == i) {
                firstInLane[message.lane] = NONE;
                heads[active++] = i;
            }
        }
        return active;
    }
}
