package org.oshmem.transfer.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.api.Test;

class UploadCutTest {
    /** Counts the writes of each byte, and notes a part of a form that is not allowed. */
    private static final class Writes implements UploadCut.Parts {
        private final int[] counts;
        private final long element;
        private boolean isAllowed = true;

        Writes(long dest, int bytes) {
            this.counts = new int[bytes];
            this.element = Math.min(8, Math.min(Long.lowestOneBit(dest), Long.lowestOneBit(bytes)));
        }

        private void write(long offset, long bytes) {
            isAllowed &= bytes > 0 && offset % element == 0 && bytes % element == 0;
            for (long at = offset; at < offset + bytes; at++) {
                counts[(int) at]++;
            }
        }

        @Override
        public void word(long offset, long width) {
            isAllowed &= width >= 4 && width == element;
            write(offset, width);
        }

        @Override
        public void rows(long offset, long width, long pitch, long count) {
            isAllowed &= count >= 2 && count <= 8 && pitch > width;
            for (long row = 0; row < count; row++) {
                write(offset + row * pitch, width);
            }
        }

        @Override
        public void uncut(long bytes) {
            isAllowed &= element < 4 && bytes < 4 * element;
            write(0, bytes);
        }
    }

    @Test
    void eachByteIsWrittenOnceInWholeElementsByAFormThatACopyEngineTakes() {
        for (long dest = 4096; dest <= 4104; dest++) {
            for (int bytes = 1; bytes <= 300; bytes++) {
                Writes writes = new Writes(dest, bytes);
                UploadCut.cut(dest, bytes, writes);
                assertThat(writes.isAllowed && Arrays.stream(writes.counts).allMatch(count -> count == 1))
                        .as("%d bytes to %d", bytes, dest)
                        .isTrue();
            }
        }
    }
}
