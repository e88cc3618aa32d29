package org.oshmem.runtime.stall;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * What a PE says of itself.
 *
 * @param hasHostLeft whether its program has closed, and all that it sent has arrived. Once true, this stays true.
 * @param hasLeft the same for its GPU's work too
 */
record Answer(boolean hasHostLeft, boolean hasLeft, CallStatus calls, PeActivity activity, Blockage blockage) {
    static final int MAX_BYTES = 512;

    private static final int MAX_TEXT_BYTES = 280;
    private static final int MAX_DOUBT_BYTES = 100;

    void write(ByteBuffer out) {
        out.put((byte) (hasHostLeft ? 1 : 0)).put((byte) (hasLeft ? 1 : 0));
        out.putLong(calls.latest()).putLong(calls.latestStamp()).putLong(calls.askedStamp());
        out.put((byte) (calls.isClosing() ? 1 : 0));
        // A check of calls needs the first text and a report the second, so there is room for only one.
        writeText(out, activity.doing().isEmpty() ? calls.text() : "", MAX_TEXT_BYTES);
        writeText(out, activity.doing(), MAX_TEXT_BYTES);
        out.put((byte) (activity.isWaiting() ? 1 : 0)).putInt(activity.awaited());
        out.put((byte) (activity.isInCollective() ? 1 : 0));
        out.putLong(blockage.id()).put((byte) blockage.pes().size());
        blockage.pes().forEach(out::putInt);
        out.put((byte) (blockage.isOnWord() ? 1 : 0)).put((byte) (blockage.isOnGpu() ? 1 : 0));
        out.putLong(blockage.callId());
        writeText(out, blockage.doubt(), MAX_DOUBT_BYTES);
    }

    static Answer read(ByteBuffer in) {
        boolean hasHostLeft = in.get() != 0;
        boolean hasLeft = in.get() != 0;
        CallStatus calls = new CallStatus(in.getLong(), in.getLong(), in.getLong(), in.get() != 0, readText(in));
        PeActivity activity = new PeActivity(readText(in), in.get() != 0, in.getInt(), in.get() != 0);
        long id = in.getLong();
        List<Integer> pes = new ArrayList<>();
        for (int count = in.get(); count > 0; count--) {
            pes.add(in.getInt());
        }
        return new Answer(
                hasHostLeft,
                hasLeft,
                calls,
                activity,
                new Blockage(id, pes, in.get() != 0, in.get() != 0, in.getLong(), readText(in)));
    }

    /** File and thread names are the user's text, and must not break a report's lines. */
    private static void writeText(ByteBuffer out, String text, int maxBytes) {
        char[] chars = text.toCharArray();
        for (int i = 0; i < chars.length; i++) {
            chars[i] = Character.isISOControl(chars[i]) ? '?' : chars[i];
        }
        byte[] bytes = new String(chars).getBytes(UTF_8);
        int length = Math.min(bytes.length, maxBytes);
        out.putShort((short) length).put(bytes, 0, length);
    }

    private static String readText(ByteBuffer in) {
        byte[] bytes = new byte[in.getShort()];
        in.get(bytes);
        return new String(bytes, UTF_8);
    }
}
