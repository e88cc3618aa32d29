package org.oshmem.scoll.hier;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Segments;

/** The all-to-alls and fcollects that pass their blocks through an {@link Inbox}. */
final class Exchange {
    private final Inbox inbox;
    private final int me;
    private final int n;

    /** {@link #direct} takes a slot for each member, and the others one for each round. */
    Exchange(AlgorithmContext context, int slots) {
        this.inbox = new Inbox(context, slots);
        this.me = context.group().myPe();
        this.n = context.group().nPes();
    }

    /**
     * One message to each other member.
     *
     * @param step the distance between the blocks for two members; 0 in an fcollect
     */
    void direct(Call call, long step) {
        long bytes = call.bytes();
        long bank = inbox.begin(call, n * bytes);
        for (int distance = 1; distance < n; distance++) {
            int to = (me + distance) % n;
            inbox.send(to, me, bank + me * bytes, call.source(), call.sourceOffset() + to * step, bytes);
        }
        Segments.copy(call.localDest(), me * bytes, call.localSource(), me * step, bytes);
        for (int distance = 1; distance < n; distance++) {
            int from = (me - distance + n) % n;
            inbox.await(from, from);
            Segments.copy(call.localDest(), from * bytes, inbox.memory(), bank + from * bytes, bytes);
        }
    }

    /** Bruck's all-gather: a member keeps the blocks from its own on, and doubles them with those of the next that it lacks. */
    void bruckCollect(Call call) {
        long bytes = call.bytes();
        long bank = inbox.begin(call, n * bytes);
        Segments.copy(inbox.memory(), bank, call.localSource(), 0, bytes);
        for (int round = 0, held = 1; held < n; round++, held *= 2) {
            inbox.send(
                    (me - held + n) % n,
                    round,
                    bank + held * bytes,
                    inbox.region(),
                    bank,
                    Math.min(held, n - held) * bytes);
            inbox.await((me + held) % n, round);
        }
        Segments.copy(call.localDest(), me * bytes, inbox.memory(), bank, (n - me) * bytes);
        Segments.copy(call.localDest(), 0, inbox.memory(), bank + (n - me) * bytes, me * bytes);
    }

    /** The bank of {@link #bruckAlltoall}, in blocks: all n, and half of them for a message out and for each one in. */
    static long bruckBlocks(int n) {
        return n + (1L + Inbox.rounds(n)) * (n / 2);
    }

    /** Bruck's all-to-all: block i is for the member i ahead, and moves 2^k members on in round k if i has that bit. */
    void bruckAlltoall(Call call) {
        long bytes = call.bytes();
        long blocks = inbox.begin(call, bruckBlocks(n) * bytes);
        long outgoing = blocks + n * bytes;
        Segments.copy(inbox.memory(), blocks, call.localSource(), me * bytes, (n - me) * bytes);
        Segments.copy(inbox.memory(), blocks + (n - me) * bytes, call.localSource(), 0, me * bytes);
        for (int round = 0, bit = 1; bit < n; round++, bit *= 2) {
            long incoming = outgoing + (1L + round) * (n / 2) * bytes;
            inbox.send(
                    (me + bit) % n,
                    round,
                    incoming,
                    inbox.region(),
                    outgoing,
                    pack(blocks, outgoing, bit, bytes, true));
            inbox.await((me - bit + n) % n, round);
            long _ = pack(blocks, incoming, bit, bytes, false);
        }
        for (int i = 0; i < n; i++) {
            Segments.copy(call.localDest(), (me - i + n) % n * bytes, inbox.memory(), blocks + i * bytes, bytes);
        }
    }

    /** Copies the blocks whose number has that bit to a message, or back from one. Returns the message's size. */
    private long pack(long blocks, long message, int bit, long bytes, boolean isOutgoing) {
        long size = 0;
        for (int i = bit; i < n; i += 2 * bit) {
            long run = Math.min(bit, n - i) * bytes;
            long held = blocks + i * bytes;
            Segments.copy(
                    inbox.memory(),
                    isOutgoing ? message + size : held,
                    inbox.memory(),
                    isOutgoing ? held : message + size,
                    run);
            size += run;
        }
        return size;
    }
}
