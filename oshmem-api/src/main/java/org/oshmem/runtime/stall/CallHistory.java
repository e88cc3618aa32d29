package org.oshmem.runtime.stall;

import java.util.function.Supplier;
import org.oshmem.runtime.util.Members;

/**
 * The stamps of this PE's recent calls on one team. A stamp is a hash of a call and of all the team's earlier ones, so
 * two members whose stamps differ at the same number have made different calls, whenever that is found out.
 */
public final class CallHistory {
    private static final int LENGTH = 64;

    /** An entry holds the low bits of its call's number, so that a reader can tell which call it is for. */
    private static final int NUMBER_BITS = 24;

    private static final long NUMBER_MASK = (1L << NUMBER_BITS) - 1;

    final long teamId;
    final Members members;

    // Written without a fence, on every call. The detector may read old values, which are true of an earlier moment.
    private final long[] entries = new long[LENGTH];
    private long latest;

    private Supplier<String> latestText;
    private boolean isClosing;

    /** {@code latestText} describes the latest call. It is used by the detector's thread. */
    public CallHistory(long teamId, Members members, Supplier<String> latestText) {
        this.teamId = teamId;
        this.members = members;
        this.latestText = latestText;
    }

    public void add(long number, long stamp) {
        entries[(int) number & (LENGTH - 1)] = stamp << NUMBER_BITS | (number & NUMBER_MASK);
        latest = number;
    }

    /** The team's last call. It takes the lock, so that no reader sees it as an ordinary one. */
    public synchronized void addClose(long number, long stamp) {
        add(number, stamp);
        isClosing = true;
        latestText = () -> "close()"; // the history outlives the team, and must not keep its arrays reachable
    }

    synchronized boolean isClosing() {
        return isClosing;
    }

    /** 0 if that call has not been made, or is too long ago. */
    synchronized long stampOf(long number) {
        long entry = entries[(int) number & (LENGTH - 1)];
        boolean isRecent = number <= latest && number > latest - LENGTH;
        return isRecent && (entry & NUMBER_MASK) == (number & NUMBER_MASK) ? entry : 0;
    }

    synchronized CallStatus status(long askedNumber) {
        long number = latest;
        return new CallStatus(number, stampOf(number), stampOf(askedNumber), isClosing, latestText.get());
    }
}
