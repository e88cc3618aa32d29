package org.oshmem.scoll.hier;

import org.oshmem.spi.Accumulator;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;

/**
 * Reduces large arrays by a reduce-scatter and an all-gather, so a member sends less than twice the array however many there
 * are. Each owns a part of each piece. Only the owner combines that, which gives everyone bit-identical results, and it
 * writes them to the others' dests: their contributions have shown that they are in the call.
 */
final class RailReduce implements Algorithm {
    private final Inbox inbox;
    private final int me;
    private final int n;
    private final long maxPartBytes;

    RailReduce(AlgorithmContext context, long bankBytes) {
        this.me = context.group().myPe();
        this.n = context.group().nPes();
        this.inbox = new Inbox(context, 2 * n);
        this.maxPartBytes = Math.max(64, bankBytes / (n - 1) & -64);
    }

    @Override
    public void run(Call call) {
        long steps = Math.max(1, Math.ceilDiv(call.bytes(), n * maxPartBytes));
        long part = Math.ceilDiv(call.bytes(), n * steps) + 63 & -64;
        for (long step = 0; step < steps; step++) {
            step(call, step * n * part, part);
        }
    }

    /** Member m owns the {@code part} bytes from {@code first + m * part} on. */
    private void step(Call call, long first, long part) {
        long bank = inbox.begin(call, (n - 1) * part);
        for (int distance = 1; distance < n; distance++) {
            int owner = (me + distance) % n;
            long from = first + owner * part;
            long bytes = Math.clamp(call.bytes() - from, 0, part);
            inbox.send(owner, me, bank + (distance - 1) * part, call.source(), call.sourceOffset() + from, bytes);
        }
        awaitAll(0);
        long mine = Math.min(first + me * part, call.bytes());
        long bytes = Math.min(call.bytes() - mine, part);
        Accumulator sum = call.accumulator();
        long block = (long) Accumulator.BLOCK * call.type().bytes();
        for (long at = 0; at < bytes; at += block) {
            sum.start(
                    call.localSource(),
                    mine + at,
                    (int) Math.min(block, bytes - at) / call.type().bytes());
            for (int other = 0; other < n - 1; other++) {
                sum.load(inbox.memory(), bank + other * part + at);
                sum.merge();
            }
            sum.store(call.localDest(), mine + at);
        }
        for (int distance = 1; distance < n; distance++) {
            inbox.share((me + distance) % n, n + me, call.dest(), call.destOffset() + mine, bytes);
        }
        awaitAll(n);
    }

    private void awaitAll(int firstSlot) {
        for (int distance = 1; distance < n; distance++) {
            int sender = (me - distance + n) % n;
            inbox.await(sender, firstSlot + sender);
        }
    }
}
