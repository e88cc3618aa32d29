package org.oshmem.testkit.model;

import java.util.Random;
import org.oshmem.Span;

/**
 * Where one member's dest and source lie, with elements around them that must stay as they are.
 *
 * @param dests holds dest from element {@code to} on
 * @param sources holds the source from element {@code from} on. It is {@code dests} if the call is in place.
 */
record GuardedOperands<T>(Step step, Outcome outcome, Span<T> dests, int to, Span<T> sources, int from) {
    private static final String ROUNDED = ". The results are close, as when partial sums are rounded to 16 bits on the"
            + " way. Only the final result may be rounded: pass the others on with Accumulator.storePartial";

    /** Fills them, makes the call, and throws an {@link AssertionError} if any byte is wrong afterwards. */
    void check(int me, Random own, Runnable call) {
        boolean inPlace = dests == sources;
        int width = step.type().bytes();
        int destEnd = to + outcome.destLength, sourceEnd = from + outcome.sourceLength();
        int usedOfDests = Math.max(outcome.isDestIgnored() ? to + step.count() : destEnd, inPlace ? sourceEnd : 0);
        Span<T> guardedDest = dests.slice(0, usedOfDests + Step.GUARD);
        Span<T> guardedSource = inPlace ? guardedDest : sources.slice(0, sourceEnd + Step.GUARD);
        byte[] dest = Bytes.random(~step.seed(), me, (int) guardedDest.length() * width);
        byte[] source = inPlace ? dest : Bytes.random(-step.seed(), me, (int) guardedSource.length() * width);
        System.arraycopy(outcome.input, 0, source, from * width, outcome.input.length);

        // Peers may not touch the arrays before this PE enters the call. They are filled at the last moment, so an
        // early write by a peer is lost, and an early read gets zeros.
        CollectiveOracle.dawdle(own);
        Bytes.write(guardedDest, dest);
        Bytes.write(guardedSource, source);
        call.run();
        // Nor may peers touch them after it returns, so they are read and cleared at once.
        byte[] destAfter = Bytes.read(guardedDest), sourceAfter = Bytes.read(guardedSource);
        Bytes.write(guardedSource, new byte[source.length]);
        Bytes.write(guardedDest, new byte[dest.length]);

        outcome.writeResult(dest, to * width);
        if (Step.reduces(step.kind())) {
            destAfter = step.reduction().canonical(destAfter, to, outcome.destLength);
        }
        String after = " after " + step + (outcome.hasUnequalBlocks ? " in unequal blocks" : "")
                + (Step.hasRoot(step.kind()) ? ", root " + outcome.root + "," : "")
                + (inPlace ? " in place" : "");
        try {
            Bytes.expect(destAfter, dest, to * width, destEnd * width, "dest" + after);
        } catch (AssertionError e) {
            throw Step.reduces(step.kind()) && step.reduction().differByRounding(destAfter, dest, outcome.n)
                    ? new AssertionError(e.getMessage() + ROUNDED)
                    : e;
        }
        if (!inPlace) {
            Bytes.expect(sourceAfter, source, from * width, sourceEnd * width, "source" + after);
        }
    }
}
