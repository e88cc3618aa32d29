package org.oshmem.spml.ucx;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BufferPoolTest {
    @Test
    void aBufferFitsWastesLessThanHalfAndIsReused() {
        BufferPool pool = new BufferPool();
        Random random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            long near = (1L << random.nextInt(19)) + (random.nextBoolean() ? Requests.HEADER_BYTES : 0);
            long bytes = near - random.nextInt(2) + (near < BufferPool.MAX_DATA ? random.nextInt(2) : 0);
            MemorySegment buffer = pool.take(bytes);
            assertThat(buffer.byteSize()).isBetween(bytes, Math.max(1100, 2 * bytes));
            pool.giveBack(buffer);
            assertThat(pool.take(bytes)).isSameAs(buffer);
            pool.giveBack(buffer);
        }
        pool.close();
    }
}
