package org.oshmem.runtime.stall;

/**
 * How far a PE has got in a team's collective calls. A stamp of 0 is unknown.
 *
 * @param latest the number of its latest call, counted from 1; {@link #UNKNOWN} if it does not know the team
 * @param askedStamp the stamp of the call that the question named
 * @param isClosing whether the latest call closes the team, so that no other will follow
 * @param text the latest call, such as "barrierAll()"
 */
record CallStatus(long latest, long latestStamp, long askedStamp, boolean isClosing, String text) {
    static final long UNKNOWN = -1;

    static CallStatus unknown() {
        return new CallStatus(UNKNOWN, 0, 0, false, "");
    }
}
