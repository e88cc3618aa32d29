package org.oshmem.runtime.stall;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * What one PE's stall detector asks another's.
 *
 * @param serial counts the asker's questions, so that a late answer is never taken for that of a later question
 * @param teamId the team whose calls the answer is to tell of, or {@link #NO_TEAM}
 * @param callNumber the call of that team whose stamp is wanted
 */
record Question(int asker, long serial, Purpose purpose, long teamId, long callNumber) {
    static final long NO_TEAM = -1;
    static final int BYTES = 40;

    /** Why a PE asks. */
    enum Purpose {
        /** To compare collective calls. */
        CALLS,
        /** To compare calls, and to learn whether the PE has left the job. */
        DEPARTURE,
        /** To look for a deadlock. */
        SURVEY,
        /** The first step of a proof. It is answered once all that the PE has sent has arrived. */
        FLUSH,
        /** The second step. It is answered once each of the PE's waits has been checked again. */
        RECHECK,
        /** As {@link #RECHECK}, before reporting a deadlock that cannot be proved. */
        SUSPICION,
        /** To report a long wait. */
        WARNING,
        /** To report a timeout. */
        TIMEOUT
    }

    /** {@code attempt} makes a repeated question differ from the first, so that the receiver notices it. */
    byte[] toBytes(int attempt) {
        return ByteBuffer.allocate(BYTES)
                .putInt(asker)
                .putLong(serial)
                .putInt(Arrays.asList(Purpose.values()).indexOf(purpose))
                .putLong(teamId)
                .putLong(callNumber)
                .putInt(attempt)
                .array();
    }

    static Question of(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        return new Question(in.getInt(), in.getLong(), Purpose.values()[in.getInt()], in.getLong(), in.getLong());
    }
}
