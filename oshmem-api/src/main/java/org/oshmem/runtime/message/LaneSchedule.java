package org.oshmem.runtime.message;

import java.util.Arrays;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.runtime.waiting.PeerWaiter;
import org.oshmem.spi.Waiter;

/**
 * Carries out a group's messages on the host. Only the first unfinished message of each lane can make progress, so a
 * large group chains the messages of each lane, and polls only those heads. Its work thus grows in step with its size.
 */
final class LaneSchedule {
    private static final int NONE = -1;

    /** Up to this many messages, polling them all is quicker than chaining them. Their tickets keep them in order. */
    private static final int FEW = 8;

    private final int lanes;

    /** For each lane, the group's first message in it while the chains are being built, and otherwise NONE. */
    private int[] firstInLane = {};

    /** The first unfinished message of each lane that has one, in the order in which the lanes appear in the group. */
    private int[] heads = {};

    LaneSchedule(int lanes) {
        this.lanes = lanes;
    }

    @OutOfLine
    void complete(Message[] messages, int size, PeerWaiter waiter) {
        boolean areSmall = true;
        for (int i = 0; i < size; i++) {
            messages[i].takeTicket();
            areSmall &= messages[i].fitsInPipe();
        }
        if (size > FEW) {
            pollHeads(messages, chain(messages, size), waiter);
        } else if (!areSmall || !sendEach(messages, size) || !receiveEach(messages, size, waiter)) {
            pollAll(messages, size, waiter);
        }
    }

    @OutOfLine
    private static boolean sendEach(Message[] messages, int size) {
        int i = 0;
        while (i < size && (!messages[i].isSend() || messages[i].advance())) {
            i++;
        }
        return i == size;
    }

    /**
     * Waits for one small message after another, in the loop that collectives use. It gives up if one is late, because
     * that might need a later one to make room in its pipe first.
     */
    @OutOfLine
    private static boolean receiveEach(Message[] messages, int size, PeerWaiter waiter) {
        int i = 0;
        while (i < size && (messages[i].done || messages[i].receiveSoon(waiter))) {
            i++;
        }
        return i == size;
    }

    /** The JIT compiles a loop that spins twice, so this one holds nothing else. */
    @OutOfLine
    private static void pollAll(Message[] messages, int size, Waiter waiter) {
        long state = Waiter.START;
        for (int next = pollOnce(messages, size); next != size; next = pollOnce(messages, size)) {
            state = next == NONE ? Waiter.START : waiter.idle(state, messages[next].awaited());
        }
    }

    /** Returns {@code size} if all are done, NONE if any has advanced, and otherwise the first that is not done. */
    @OutOfLine
    private static int pollOnce(Message[] messages, int size) {
        boolean advanced = false;
        int first = size;
        for (int i = 0; i < size; i++) {
            advanced |= messages[i].advance();
            first = first == size && !messages[i].done ? i : first;
        }
        return advanced && first != size ? NONE : first;
    }

    /** Links each message to the next in its lane, and returns the number of heads. */
    private int chain(Message[] messages, int size) {
        if (heads.length == 0) {
            heads = new int[lanes];
            firstInLane = new int[lanes];
            Arrays.fill(firstInLane, NONE);
        }
        for (int i = size - 1; i >= 0; i--) {
            messages[i].nextInLane = firstInLane[messages[i].lane];
            firstInLane[messages[i].lane] = i;
        }
        int active = 0;
        for (int i = 0; i < size; i++) {
            if (firstInLane[messages[i].lane] == i) {
                firstInLane[messages[i].lane] = NONE;
                heads[active++] = i;
            }
        }
        return active;
    }

    private void pollHeads(Message[] messages, int chains, Waiter waiter) {
        long state = Waiter.START;
        for (int active = chains; active > 0; ) {
            boolean advanced = false;
            int remaining = 0;
            for (int i = 0; i < active; i++) {
                for (int head = heads[i]; head != NONE; head = messages[head].nextInLane) {
                    advanced |= messages[head].advance();
                    if (!messages[head].done) {
                        heads[remaining++] = head;
                        break;
                    }
                }
            }
            active = remaining;
            state = advanced ? Waiter.START : waiter.idle(state, messages[heads[0]].awaited());
        }
    }
}
