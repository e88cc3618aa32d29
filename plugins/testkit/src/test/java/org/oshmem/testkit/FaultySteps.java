package org.oshmem.testkit;

import java.util.List;
import java.util.stream.Stream;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.Call;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.NonBlockingAlgorithm;
import org.oshmem.spi.Segments;

/** A sound fcollect for two members that goes in steps and overlaps, and two ways of getting it wrong. */
final class FaultySteps extends NonBlockingAlgorithm {
    private static final long MAX_BYTES = 64;
    private static final long BOX_BYTES = MAX_BYTES + Long.BYTES;

    private final AlgorithmContext context;
    private final boolean waits;
    private final int me;
    private long box;

    /** The size of the current call. One that the instances share is right as long as no calls overlap. */
    private final long[] bytes;

    private FaultySteps(AlgorithmContext context, boolean waits, long[] bytes) {
        super(context);
        this.context = context;
        this.waits = waits;
        this.me = context.group().myPe();
        this.bytes = bytes;
    }

    static List<Candidate> candidates() {
        long[] shared = new long[1];
        return Stream.of("sound_steps", "waits_in_a_step", "shares_state")
                .map(fault -> Candidate.of(
                                fault,
                                Collective.FCOLLECT,
                                context -> new FaultySteps(
                                        context,
                                        fault.equals("waits_in_a_step"),
                                        fault.equals("shares_state") ? shared : new long[1]))
                        .forBytes(0, MAX_BYTES)
                        .withScratch(2 * BOX_BYTES)
                        .overlapping(2)
                        .onRequest())
                .toList();
    }

    @Override
    public void start(Call call) {
        box = BOX_BYTES - box;
        bytes[0] = call.bytes();
        long at = context.scratchOffset() + box;
        context.spml()
                .post(
                        context.scratch(),
                        at,
                        call.source(),
                        call.sourceOffset(),
                        bytes[0],
                        at + MAX_BYTES,
                        call.stamp(),
                        1 - me);
    }

    @Override
    public int progress(Call call) {
        long at = context.scratchOffset() + box;
        if (waits) {
            context.waiter().awaitEqual(context.scratch().segment(), at + MAX_BYTES, call.stamp(), 1 - me);
        } else if (Segments.getAcquire(context.scratch().segment(), at + MAX_BYTES) != call.stamp()) {
            return 1 - me;
        }
        long size = Math.min(bytes[0], call.bytes());
        Segments.copy(call.localDest(), me * size, call.localSource(), 0, size);
        Segments.copy(call.localDest(), (1 - me) * size, context.scratch().segment(), at, size);
        return DONE;
    }
}
