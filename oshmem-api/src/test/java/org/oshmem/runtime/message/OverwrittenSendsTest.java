package org.oshmem.runtime.message;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.oshmem.Span;
import org.oshmem.runtime.memory.AbstractSpan;

class OverwrittenSendsTest {
    private static final int BYTES = 200;

    @Test
    void bothWaysOfSearchingAgreeWithMarkingEveryByte() {
        Random random = new Random(1);
        try (Arena arena = Arena.ofConfined()) {
            List<MemorySegment> memories = List.of(
                    arena.allocate(BYTES),
                    MemorySegment.ofArray(new byte[BYTES]),
                    MemorySegment.ofArray(new long[BYTES / Long.BYTES]));
            for (int round = 0; round < 500; round++) {
                Message[] messages = new Message[random.nextInt(40)];
                BitSet[] touched = new BitSet[messages.length];
                BitSet written = new BitSet();
                for (int i = 0; i < messages.length; i++) {
                    int memory = random.nextInt(3), shorts = random.nextInt(6), at = random.nextInt(BYTES - 10);
                    messages[i] = message(memories.get(memory).asSlice(at, 2L * shorts), random.nextBoolean());
                    touched[i] = new BitSet();
                    touched[i].set(memory * BYTES + at, memory * BYTES + at + 2 * shorts);
                    written.or(messages[i].isSend() ? new BitSet() : touched[i]);
                }
                BitSet expected = new BitSet();
                for (int i = 0; i < messages.length; i++) {
                    expected.set(i, messages[i].isSend() && touched[i].intersects(written));
                }
                assertThat(requireNonNullElse(OverwrittenSends.among(messages, messages.length), new BitSet()))
                        .as("round %d", round)
                        .isEqualTo(expected);
            }
        }
    }

    @Test
    void aReadOnlyViewOfAJavaArrayIsNotMissed() {
        MemorySegment array = MemorySegment.ofArray(new short[100]);
        for (int size : new int[] {2, 100}) {
            Message[] messages = new Message[size];
            for (int i = 0; i < size; i++) {
                messages[i] = i == 0 ? message(array.asReadOnly(), true) : message(array.asSlice(2L * i, 2), false);
            }
            assertThat(OverwrittenSends.among(messages, size).stream()).containsExactly(0);
        }
    }

    private static Message message(MemorySegment memory, boolean sends) {
        AbstractSpan<?> span = (AbstractSpan<?>) Span.ofShorts(memory);
        Message message = new Message(null, null, null, null);
        message.set(span, 0, span.length, sends ? 0 : 1);
        return message;
    }
}
