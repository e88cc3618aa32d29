package org.oshmem.testkit;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Settings;
import org.oshmem.spi.Accumulator;
import org.oshmem.spi.Algorithm;
import org.oshmem.spi.AlgorithmContext;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Call;
import org.oshmem.spi.Candidate;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Group;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.ScollComponent;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Waiter;

/**
 * A sound all-reduce, pipelined up a tree, and faults that small or lucky calls do not show. Each child sends blocks
 * into a window of slots in its parent's scratch memory, and the parent returns a credit for each.
 */
public final class FaultyTree implements ScollComponent {
    private static final int RADIX = 3;
    private static final int SLOTS = 40;
    private static final int SLOT_BYTES = 16 * Accumulator.BLOCK;

    // Counters, which only grow. Those of the blocks that have arrived are one for each child.
    private static final int ARRIVED = 0;
    private static final int CREDITS = RADIX;
    private static final int RESULTS = RADIX + 1;

    private static final long WINDOWS = Segments.FLAG_SPACING;

    @Override
    public String name() {
        return "tree";
    }

    @Override
    public Offer<List<Candidate>> query(Group group, Settings settings) {
        List<Candidate> all = Stream.of(
                        "sound_tree",
                        "no_credit",
                        "no_credit_in_made_scratch",
                        "slot_too_many",
                        "forgets_counters",
                        "below_its_scratch",
                        "rounds_fp16",
                        "rounds_bf16",
                        "spins_for_result",
                        "sleeps_for_credit",
                        "restarts_wait",
                        "unequal_scratch",
                        "unequal_made_scratch")
                .map(fault -> Candidate.of(fault, Collective.REDUCE, context -> new Tree(context, fault))
                        .withScratch(fault.endsWith("made_scratch") ? 0 : scratchBytes(group, fault))
                        .onRequest())
                .toList();
        Candidate tunable = Candidate.tunable(
                "credits",
                1,
                List.of(0),
                credits -> Candidate.of(
                                "tunable_tree",
                                Collective.REDUCE,
                                context -> onlyForInts(new Tree(context, credits == 0 ? "no_credit" : "")))
                        .withScratch(scratchBytes(group, ""))
                        .forElements((type, op) -> type == ElementType.INT && op == Op.XOR)
                        .onRequest());
        return Offer.of(0, () -> Stream.concat(all.stream(), Stream.of(tunable)).toList());
    }

    private static Algorithm onlyForInts(Algorithm algorithm) {
        return call -> {
            if (call.type() != ElementType.INT) {
                throw new AssertionError("it was given " + call);
            }
            algorithm.run(call);
        };
    }

    private static long scratchBytes(Group group, String fault) {
        int windows = fault.startsWith("unequal") ? children(group) : Math.min(RADIX, group.nPes() - 1);
        return (fault.equals("forgets_counters") ? 0 : WINDOWS) + (long) windows * SLOTS * SLOT_BYTES;
    }

    private static int children(Group group) {
        return Math.clamp(group.nPes() - 1 - RADIX * (long) group.myPe(), 0, RADIX);
    }

    private static final class Tree implements Algorithm {
        private final AlgorithmContext context;
        private final String fault;
        private final int me;
        private final int parent;
        private final int rank;
        private final int children;
        private final Memory outgoing = Memory.of(MemorySegment.ofArray(new byte[SLOT_BYTES]));
        private Region scratch;
        private long base;
        private long calls;
        private long blocks;

        Tree(AlgorithmContext context, String fault) {
            this.context = context;
            this.fault = fault;
            this.me = context.group().myPe();
            this.parent = (me - 1) / RADIX;
            this.rank = (me - 1) % RADIX;
            this.children = children(context.group());
            this.scratch = context.scratch();
            this.base = context.scratchOffset();
        }

        @Override
        public void run(Call call) {
            if (calls++ == 0 && fault.endsWith("made_scratch")) {
                scratch = context.createScratch(scratchBytes(context.group(), fault));
                base = 0;
            }
            if (fault.equals("below_its_scratch")) {
                Segments.setRelease(scratch.segment(), base - Long.BYTES, calls);
            }
            for (long first = 0, slot = 0; first == 0 || first < call.count(); first += Accumulator.BLOCK, slot++) {
                reduceBlock(call, first, slot % (fault.equals("slot_too_many") ? SLOTS + 1 : SLOTS));
            }
            if (me > 0) {
                await(RESULTS, calls, parent);
            }
            // A child is in the call, since its blocks have arrived.
            for (int child = 0; child < children; child++) {
                int peer = RADIX * me + 1 + child;
                context.spml().put(call.dest(), call.destOffset(), call.dest(), call.destOffset(), call.bytes(), peer);
                raise(RESULTS, peer);
            }
        }

        private void reduceBlock(Call call, long first, long slot) {
            Accumulator sum = call.accumulator();
            Op op = call.op();
            boolean rounds = (fault.equals("rounds_fp16") && op == Op.SUM.fp16())
                    || (fault.equals("rounds_bf16") && op == Op.SUM.bf16());
            int count = (int) Math.min(Accumulator.BLOCK, call.count() - first);
            long at = first * call.type().bytes();
            blocks++;
            sum.start(call.source().segment(), call.sourceOffset() + at, count);
            for (int child = 0; child < children; child++) {
                await(ARRIVED + child, blocks, RADIX * me + 1 + child);
                if (rounds) {
                    sum.load(scratch.segment(), slotOf(child, slot));
                } else {
                    sum.loadPartial(scratch.segment(), slotOf(child, slot));
                }
                sum.merge();
                raise(CREDITS, RADIX * me + 1 + child);
            }
            if (me == 0) {
                sum.store(call.dest().segment(), call.destOffset() + at);
                return;
            }
            if (rounds) {
                sum.store(outgoing.segment(), 0);
            } else {
                sum.storePartial(outgoing.segment(), 0);
            }
            if (!fault.startsWith("no_credit")) {
                await(CREDITS, blocks - SLOTS, parent);
            }
            context.spml().put(scratch, slotOf(rank, slot), outgoing, 0, (long) count * sum.partialBytes(), parent);
            raise(ARRIVED + rank, parent);
        }

        private long slotOf(int child, long slot) {
            return base + WINDOWS + ((long) child * SLOTS + slot) * SLOT_BYTES;
        }

        private void raise(int counter, int peer) {
            context.spml().fence();
            context.spml().postAtomic(AtomicOp.ADD, scratch, base + (long) Long.BYTES * counter, Long.BYTES, 1, peer);
        }

        @SuppressWarnings("ThreadPriorityCheck") // the yield keeps a planted spin from taking a whole core
        private void await(int counter, long value, int peer) {
            long state = Waiter.START;
            while (Segments.getAcquire(scratch.segment(), base + (long) Long.BYTES * counter) < value) {
                if (fault.equals("spins_for_result") && counter == RESULTS) {
                    Thread.yield();
                } else if (fault.equals("sleeps_for_credit") && counter == CREDITS) {
                    LockSupport.parkNanos(100_000);
                } else if (fault.equals("restarts_wait")) {
                    long _ = context.waiter().idle(Waiter.START, peer);
                    LockSupport.parkNanos(100_000);
                } else {
                    state = context.waiter().idle(state, peer);
                }
            }
        }
    }
}
