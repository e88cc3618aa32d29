package org.oshmem.scoll.basic;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/** Each block travels round a ring: n - 1 steps, but no member ever moves more than one block at a time. */
final class RingCollect extends Collect {
    RingCollect(AlgorithmContext context) {
        super(context);
    }

    @Override
    void exchangeBlocks(Call call) {
        int left = (me - 1 + n) % n;
        int right = (me + 1) % n;
        for (int step = 1; step < n; step++) {
            int block = (me - step + n) % n;
            signal(right);
            await(left);
            fetch(call, left, block, block + 1);
        }
        signal(left);
        await(right);
    }
}
