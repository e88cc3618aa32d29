package org.oshmem.runtime.stall;

import org.oshmem.runtime.util.Members;

/**
 * The stamps of this PE's recent calls on one team. A stamp is a hash of a call and of all the team's earlier ones, so
 * two members whose stamps differ at the same number have made different calls, whenever that is found out.
 *
 * <p>Calls are recorded without a fence, so the detector's thread may read old values. Each call is one word, an
 * {@link #entry}, so whatever that thread reads was true at some moment.
 */
public final class CallHistory {
    /** The team's latest call, as another thread sees it. Its {@code toString} describes the call. */
    public interface LatestCall {
        /** It may be a few calls off from {@link #entry}. */
        long number();

        long entry();
    }

    private record Close(long number, long entry) implements LatestCall {
        @Override
        public String toString() {
            return "close()";
        }
    }

    private static final int LENGTH = 512;
    private static final int NUMBER_BITS = 24;
    private static final long NUMBER_MASK = (1L << NUMBER_BITS) - 1;

    final long teamId;
    final Members members;

    private final long[] entries = new long[LENGTH];
    private LatestCall latest;

    public CallHistory(long teamId, Members members, LatestCall latest) {
        this.teamId = teamId;
        this.members = members;
        this.latest = latest;
    }

    /** Packs the low bits of a call's stamp and of its number into one word. */
    public static long entry(long number, long stamp) {
        return stamp << NUMBER_BITS | (number & NUMBER_MASK);
    }

    /** Keeps a call's entry for when it is no longer the latest. */
    public void keep(long entry) {
        entries[(int) entry & (LENGTH - 1)] = entry;
    }

    /** {@code beginClose} begins the team's last call. It runs under the lock, so that no reader takes that for an ordinary one. */
    public synchronized void close(Runnable beginClose) {
        beginClose.run();
        latest = new Close(
                latest.number(), latest.entry()); // the history outlives the team, and must not keep its arrays
    }

    synchronized boolean isClosing() {
        return latest instanceof Close;
    }

    /** 0 if that call has not been made, was not kept, or is too long ago. */
    synchronized long stampOf(long number) {
        long latestEntry = latest.entry();
        long latestNumber = numberOf(latestEntry);
        long entry = number == latestNumber ? latestEntry : entries[(int) number & (LENGTH - 1)];
        boolean isRecent = number <= latestNumber && number > latestNumber - LENGTH;
        return isRecent && (entry & NUMBER_MASK) == (number & NUMBER_MASK) ? entry : 0;
    }

    /** The number with the entry's low bits that is nearest to the latest call's. */
    private long numberOf(long entry) {
        long near = latest.number();
        return near + ((entry - near) << (Long.SIZE - NUMBER_BITS) >> (Long.SIZE - NUMBER_BITS));
    }

    synchronized long latestNumber() {
        return numberOf(latest.entry());
    }

    synchronized CallStatus status(long askedNumber) {
        long entry = latest.entry();
        return new CallStatus(numberOf(entry), entry, stampOf(askedNumber), isClosing(), latest.toString());
    }
}
