package org.oshmem.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.oshmem.spi.Waiter;

/**
 * What one PE answers when asked what it is doing.
 *
 * @param doing such as "in barrierAll() at Main.java:12"
 * @param waitId the same for as long as one wait lasts; 0 if there is none
 * @param looks changes while that wait goes on
 * @param blockedBy the PE whose program alone can end the wait, if this PE has no other thread; else {@link Waiter#ANY_PE}
 * @param callId equal on PEs that wait in one collective call; else 0
 * @param callsOnTeam how many calls it has begun on the team that the question named
 */
record Whereabouts(String doing, long waitId, long looks, int awaited, int blockedBy, long callId, long callsOnTeam) {
    static final int BYTES = 504;

    private static final int FIXED_BYTES = 4 * Long.BYTES + 3 * Integer.BYTES;

    boolean isWaiting() {
        return waitId != 0;
    }

    byte[] toBytes() {
        byte[] text = doing.replaceAll("\\p{Cntrl}", "?").getBytes(UTF_8);
        int length = Math.min(text.length, BYTES - FIXED_BYTES);
        return ByteBuffer.allocate(FIXED_BYTES + length)
                .putLong(waitId)
                .putLong(looks)
                .putLong(callId)
                .putLong(callsOnTeam)
                .putInt(awaited)
                .putInt(blockedBy)
                .putInt(length)
                .put(text, 0, length)
                .array();
    }

    static Whereabouts of(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        long waitId = in.getLong();
        long looks = in.getLong();
        long callId = in.getLong();
        long callsOnTeam = in.getLong();
        int awaited = in.getInt();
        int blockedBy = in.getInt();
        String doing = new String(bytes, FIXED_BYTES, Math.clamp(in.getInt(), 0, BYTES - FIXED_BYTES), UTF_8);
        return new Whereabouts(doing, waitId, looks, awaited, blockedBy, callId, callsOnTeam);
    }
}
