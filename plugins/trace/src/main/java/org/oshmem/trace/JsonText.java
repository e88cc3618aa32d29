package org.oshmem.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HexFormat;

/** JSON as UTF-8, built without allocating for numbers and ready-made pieces. */
final class JsonText {
    /** Strings are truncated to this length, which bounds the size of a record. */
    private static final int MAX_CHARS = 1000;

    private static final int LONGEST_NUMBER = 20;

    private byte[] bytes = new byte[256];
    private int length;

    int length() {
        return length;
    }

    void cutTo(int shorter) {
        length = shorter;
    }

    byte[] toBytes() {
        return Arrays.copyOf(bytes, length);
    }

    void drainTo(OutputStream out) throws IOException {
        int count = length;
        length = 0;
        out.write(bytes, 0, count);
    }

    JsonText raw(byte[] json) {
        makeRoom(json.length);
        System.arraycopy(json, 0, bytes, length, json.length);
        length += json.length;
        return this;
    }

    JsonText raw(String json) {
        return raw(json.getBytes(UTF_8));
    }

    JsonText string(String text) {
        String shown = text.length() > MAX_CHARS ? text.substring(0, MAX_CHARS) + "..." : text;
        StringBuilder quoted = new StringBuilder("\"");
        for (int i = 0; i < shown.length(); i++) {
            char c = shown.charAt(i);
            if (c < ' ') {
                quoted.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                quoted.append(c == '"' || c == '\\' ? "\\" : "").append(c);
            }
        }
        return raw(quoted.append('"').toString());
    }

    JsonText number(long value) {
        if (value < 0) {
            return raw(Long.toString(value));
        }
        makeRoom(LONGEST_NUMBER);
        int digits = 1;
        for (long power = 10; digits < 19 && value >= power; power *= 10) {
            digits++;
        }
        return digits(value, digits);
    }

    /** Appends nanoseconds as microseconds with three decimals, the unit of the trace format. */
    JsonText micros(long nanos) {
        long positive = Math.max(0, nanos);
        number(positive / 1000);
        makeRoom(4);
        bytes[length++] = '.';
        return digits(positive % 1000, 3);
    }

    private JsonText digits(long value, int count) {
        long rest = value;
        for (int at = length + count - 1; at >= length; at--, rest /= 10) {
            bytes[at] = (byte) ('0' + rest % 10);
        }
        length += count;
        return this;
    }

    private void makeRoom(int more) {
        if (more > bytes.length - length) {
            bytes = Arrays.copyOf(bytes, (length + more) * 3 / 2);
        }
    }
}
