package org.oshmem.scoll.sm;

import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Group;
import org.oshmem.spi.NonBlockingAlgorithm;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;
import org.oshmem.spi.Words;

/**
 * A dissemination barrier of radix 16, split into {@link #arrive} and {@link #await} so that work can go between them.
 * In round r a member sets its own flag, and waits for the flags of up to 15 members behind it, 16^r apart.
 *
 * <p>Stores to a shared cache line are serialized and loads are not, so each member writes only its own lines. A team
 * of two shares one line instead: the cache transfer that lets a member write its flag also brings it the other's.
 *
 * <p>A member can be one barrier ahead but never two, so each flag alternates between two words and is never reset.
 */
final class FlagBarrier extends NonBlockingAlgorithm {
    private static final int RADIX = 16;

    /** This member's flag in one round, and the members whose flags it reads, with those flags. */
    @SuppressWarnings("ArrayRecordComponent") // never compared or handed out
    private record Round(Words own, int[] pes, Words[] theirs) {}

    private final Waiter waiter;
    private final Round[] rounds;

    private final int wordSpacing;
    private int word;

    /** The round that {@link #progress} waits in. */
    private int current;

    /**
     * The flag value of the current barrier. Its low byte counts barriers, so a stale flag never matches. The rest is
     * from the call's stamp, so members that made different calls do not match either.
     */
    private long value;

    FlagBarrier(AlgorithmContext context) {
        this(context, context.scratch(), context.scratchOffset());
    }

    /** It uses {@link #scratchBytes} of the region, from {@code offset} on. */
    FlagBarrier(AlgorithmContext context, Region region, long offset) {
        super(context);
        int n = context.group().nPes();
        this.waiter = context.waiter();
        this.wordSpacing = n == 2 ? 1 : Segments.FLAG_SPACING / Long.BYTES;
        this.rounds = new Round[roundsFor(n)];
        for (int round = 0, step = 1; round < rounds.length; round++, step *= RADIX) {
            rounds[round] = round(context, region, offset + 2L * round * Segments.FLAG_SPACING, step);
        }
    }

    static long scratchBytes(Group group) {
        return 2L * Segments.FLAG_SPACING * roundsFor(group.nPes());
    }

    private static int roundsFor(int n) {
        int rounds = 1;
        for (long reach = RADIX; reach < n; reach *= RADIX) {
            rounds++;
        }
        return rounds;
    }

    private static Round round(AlgorithmContext context, Region region, long offset, int step) {
        int me = context.group().myPe();
        int n = context.group().nPes();
        int[] pes = new int[Math.min(RADIX, Math.ceilDiv(n, step)) - 1];
        Words[] theirs = new Words[pes.length];
        for (int i = 0; i < pes.length; i++) {
            pes[i] = Math.floorMod(me - (i + 1) * step, n);
            theirs[i] = words(context, region, offset, pes[i]);
        }
        return new Round(words(context, region, offset, me), pes, theirs);
    }

    private static Words words(AlgorithmContext context, Region region, long offset, int pe) {
        return context.group().nPes() == 2
                ? Words.of(Peers.of(context.spml(), region, 0), offset + 2L * pe * Long.BYTES)
                : Words.of(Peers.of(context.spml(), region, pe), offset);
    }

    @Override
    public void run(Call call) {
        arrive(call);
        await();
    }

    @Override
    public void start(Call call) {
        current = 0;
        arrive(call);
    }

    @Override
    public int progress(Call call) {
        Round round = rounds[current];
        for (int i = 0; i < round.pes().length; i++) {
            if (round.theirs()[i].getAcquire(word) != value) { // pairs with the release in raise()
                return round.pes()[i];
            }
        }
        if (++current == rounds.length) {
            return DONE;
        }
        raise(rounds[current]);
        return ADVANCED;
    }

    void arrive(Call call) {
        value = (call.stamp() & ~0xFF) | ((value + 1) & 0xFF);
        word = wordSpacing - word;
        raise(rounds[0]);
    }

    void await() {
        awaitOthers(rounds[0]);
        for (int round = 1; round < rounds.length; round++) {
            raise(rounds[round]);
            awaitOthers(rounds[round]);
        }
    }

    /**
     * Release publishes this member's accesses, and those of the members it has already waited for; pairs with the
     * acquire in {@link #awaitOthers}.
     */
    private void raise(Round round) {
        round.own().setRelease(word, value);
    }

    private void awaitOthers(Round round) {
        for (int i = 0; i < round.pes().length; i++) {
            waiter.awaitEqual(round.theirs()[i], word, value, round.pes()[i]);
        }
    }
}
