package org.oshmem.spml.ucx.worker;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class BufferPoolTest {
    @Test
    void aBufferFitsWastesLessThanHalfAndIsReused() {
        BufferPool pool = new BufferPool();
        Random random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            long near = (1L << random.nextInt(19)) + (random.nextBoolean() ? Header.BYTES : 0);
            long bytes = near - random.nextInt(2) + (near < BufferPool.MAX_DATA ? random.nextInt(2) : 0);
            Buffer buffer = pool.take(bytes);
            assertThat(buffer.segment().byteSize()).isBetween(bytes, Math.max(1200, 2 * bytes));
            pool.giveBack(buffer);
            assertThat(pool.take(bytes)).isSameAs(buffer);
            pool.giveBack(buffer);
        }
        pool.close();
    }
}
