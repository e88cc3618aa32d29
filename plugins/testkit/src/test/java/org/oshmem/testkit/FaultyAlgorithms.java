package org.oshmem.testkit;

import java.util.List;
import java.util.stream.Stream;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Settings;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Call;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Group;
import org.oshmem.spi.ScollComponent;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/** Two sound all-to-alls, and the usual ways of getting each wrong. */
public final class FaultyAlgorithms implements ScollComponent {
    private static final long MAX_BYTES = 512;

    @Override
    public String name() {
        return "faulty";
    }

    @Override
    public Offer<List<Candidate>> query(Group group, Settings settings) {
        Stream<Candidate> direct = Stream.of("sound_direct", "no_quiet", "past_the_end", "powers_of_two")
                .map(fault -> Candidate.of(fault, Collective.ALLTOALL, context -> new Parts(context, fault)::direct));
        Stream<Candidate> boxed = Stream.of("sound_mailbox", "no_fence", "early_reuse")
                .map(fault -> Candidate.of(fault, Collective.ALLTOALL, context -> new Parts(context, fault)::mailbox));
        List<Candidate> all = Stream.concat(direct, boxed)
                .map(candidate -> candidate
                        .forBytes(0, MAX_BYTES)
                        .withScratch(group.nPes() * (Long.BYTES + 2 * MAX_BYTES))
                        .onRequest())
                .toList();
        List<Candidate> inSteps = group.nPes() == 2 ? FaultySteps.candidates() : List.of();
        return Offer.of(0, () -> Stream.concat(all.stream(), inSteps.stream()).toList());
    }

    private static final class Parts {
        private final AlgorithmContext context;
        private final Spml spml;
        private final String fault;
        private final int me;
        private final int n;
        private long meetings;

        Parts(AlgorithmContext context, String fault) {
            this.context = context;
            this.spml = context.spml();
            this.fault = fault;
            this.me = context.group().myPe();
            this.n = context.group().nPes();
        }

        /** Orders nothing by itself. */
        private void meet() {
            meetings++;
            for (int pe = 0; pe < n; pe++) {
                spml.postAtomic(AtomicOp.ADD, context.scratch(), context.scratchOffset() + 8L * me, Long.BYTES, 1, pe);
            }
            for (int pe = 0; pe < n; pe++) {
                context.waiter()
                        .awaitAtLeast(context.scratch().segment(), context.scratchOffset() + 8L * pe, meetings, pe);
            }
        }

        void direct(Call call) {
            long size = call.bytes();
            meet();
            for (int step = 0; step < n; step++) {
                int peer = fault.equals("powers_of_two") ? (me ^ step) % n : (me + step) % n;
                long excess = fault.equals("past_the_end") && me == n - 1 ? 1 : 0;
                spml.put(
                        call.dest(),
                        call.destOffset() + me * size,
                        call.source(),
                        call.sourceOffset() + peer * size,
                        size + excess,
                        peer);
            }
            if (!fault.equals("no_quiet")) {
                spml.quiet();
            }
            meet();
        }

        void mailbox(Call call) {
            long size = call.bytes();
            long boxes =
                    context.scratchOffset() + 8L * n + (fault.equals("early_reuse") ? 0 : meetings % 2) * n * MAX_BYTES;
            for (int peer = 0; peer < n; peer++) {
                spml.put(
                        context.scratch(),
                        boxes + me * size,
                        call.source(),
                        call.sourceOffset() + peer * size,
                        size,
                        peer);
            }
            if (!fault.equals("no_fence")) {
                spml.fence();
            }
            meet();
            Segments.copy(
                    call.dest().segment(), call.destOffset(), context.scratch().segment(), boxes, n * size);
        }
    }
}
