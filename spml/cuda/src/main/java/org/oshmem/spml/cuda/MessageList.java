package org.oshmem.spml.cuda;

import java.util.Arrays;
import org.oshmem.spml.cuda.stream.MessageShape;

/** The messages of one lane, each as the three words of a {@code Message} in {@code exchange.cuh}. */
final class MessageList {
    static final int WORDS = 3;
    // A message of up to EAGER_BYTES travels inside its slot. A larger one is copied in chunks.
    static final long EAGER_BYTES = 1024;
    static final long CHUNK_BYTES = 8192;
    // The forms of Message::origin.
    static final long IN_CHUNKS = 0;
    static final long KNOWN_TO_RECEIVER = 1;
    static final long ADDRESS = 1L << 63;
    static final int SLOT_SHIFT = 48;

    private long[] words = {};
    private int size;

    void add(long local, long shape, long origin) {
        if (WORDS * size == words.length) {
            words = Arrays.copyOf(words, WORDS * (2 * size + 1));
        }
        words[WORDS * size] = local;
        words[WORDS * size + 1] = shape;
        words[WORDS * size + 2] = origin;
        size++;
    }

    int size() {
        return size;
    }

    void clear() {
        size = 0;
    }

    long local(int message) {
        return words[WORDS * message];
    }

    long shape(int message) {
        return words[WORDS * message + 1];
    }

    long origin(int message) {
        return words[WORDS * message + 2];
    }

    /**
     * The number of chunks in the messages that do not fit in a slot.
     *
     * @param onlyStaged counts only the messages that the receiver cannot read in place, which the sender has to copy
     *     through the pipe
     */
    long largeChunks(boolean onlyStaged) {
        long chunks = 0;
        for (int i = 0; i < size; i++) {
            long bytes = MessageShape.bytes(shape(i));
            chunks += bytes <= EAGER_BYTES || (onlyStaged && origin(i) != IN_CHUNKS)
                    ? 0
                    : Math.ceilDiv(bytes, CHUNK_BYTES);
        }
        return chunks;
    }

    void copyTo(long[] table, int at) {
        System.arraycopy(words, 0, table, at, WORDS * size);
    }
}
