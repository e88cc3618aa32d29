package org.oshmem.runtime.util;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ElementBitsTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4, 8})
    void aReadExtendsTheSignOfWhatWasWritten(int width) {
        MemorySegment memory = MemorySegment.ofArray(new byte[16]);
        int unusedBits = Long.SIZE - Byte.SIZE * width;
        for (long bits : new Random(width).longs(50).toArray()) {
            ElementBits.write(memory, 3, width, bits);
            assertThat(ElementBits.read(memory, 3, width)).isEqualTo(bits << unusedBits >> unusedBits);
        }
        assertThat(memory.get(JAVA_BYTE, 2)).isZero();
        assertThat(memory.get(JAVA_BYTE, 3L + width)).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4, 8})
    void aFillEqualsALoopOfWrites(int width) {
        long bits = 0x8182838485868788L;
        for (int count : new int[] {0, 1, 7, 8, 9, 63, 64, 65, 1000, 200_001 / width}) {
            byte[] filled = new byte[count * width + 10];
            MemorySegment written = MemorySegment.ofArray(filled.clone());
            ElementBits.fill(MemorySegment.ofArray(filled), 5, width, bits, count);
            for (long i = 0; i < count; i++) {
                ElementBits.write(written, 5 + i * width, width, bits);
            }
            assertThat(MemorySegment.ofArray(filled).mismatch(written))
                    .as("count %d", count)
                    .isEqualTo(-1);
        }
    }
}
