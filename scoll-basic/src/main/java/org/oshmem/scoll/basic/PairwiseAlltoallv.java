package org.oshmem.scoll.basic;

import org.oshmem.spi.Algorithm;
import org.oshmem.spi.Call;

/**
 * All-to-all of unequal blocks, one pair of messages at a time: in step k each member sends to the member k ahead. No member
 * then has several senders at once, which can overrun a network's switches.
 */
record PairwiseAlltoallv(int me, int n) implements Algorithm {
    @Override
    public void run(Call call) {
        Call.Blocks blocks = call.blocks();
        for (int step = 0; step < n; step++) {
            blocks.send((me + step) % n);
            blocks.receive((me - step + n) % n);
            blocks.complete();
        }
    }
}
