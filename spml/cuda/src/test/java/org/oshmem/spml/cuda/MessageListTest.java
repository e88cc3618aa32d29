package org.oshmem.spml.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oshmem.spml.cuda.MessageList.ADDRESS;
import static org.oshmem.spml.cuda.MessageList.CHUNK_BYTES;
import static org.oshmem.spml.cuda.MessageList.EAGER_BYTES;
import static org.oshmem.spml.cuda.MessageList.IN_CHUNKS;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.oshmem.ElementType;
import org.oshmem.spml.cuda.stream.MessageShape;

class MessageListTest {
    private final MessageList messages = new MessageList();

    @Test
    void theTableGetsTheWordsOfEveryMessageSinceTheLastClear() {
        messages.add(-1, -1, -1);
        messages.clear();
        for (long word = 1; word <= 60; word += 3) {
            messages.add(word, word + 1, word + 2);
        }
        long[] table = new long[61];
        messages.copyTo(table, 1);
        assertThat(messages.size()).isEqualTo(20);
        assertThat(table).isEqualTo(LongStream.rangeClosed(0, 60).toArray());
    }

    @Test
    void onlyMessagesThatDoNotFitInASlotHaveChunks() {
        messages.add(0, MessageShape.of(ElementType.BYTE, EAGER_BYTES), IN_CHUNKS);
        assertThat(messages.largeChunks(false)).isZero();
        messages.add(0, MessageShape.of(ElementType.BYTE, EAGER_BYTES + 1), IN_CHUNKS);
        assertThat(messages.largeChunks(false)).isEqualTo(1);
        messages.add(0, MessageShape.of(ElementType.LONG, CHUNK_BYTES / Long.BYTES + 1), IN_CHUNKS);
        assertThat(messages.largeChunks(false)).isEqualTo(3);
    }

    @Test
    void aSenderDoesNotCopyWhatTheReceiverReadsInPlace() {
        messages.add(0, MessageShape.of(ElementType.BYTE, 5 * CHUNK_BYTES), ADDRESS | 4096);
        messages.add(0, MessageShape.of(ElementType.BYTE, 2 * CHUNK_BYTES), IN_CHUNKS);
        assertThat(messages.largeChunks(true)).isEqualTo(2);
        assertThat(messages.largeChunks(false)).isEqualTo(7);
    }
}
