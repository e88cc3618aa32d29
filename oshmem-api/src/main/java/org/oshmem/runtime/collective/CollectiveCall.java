package org.oshmem.runtime.collective;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.SymmetricArray;
import org.oshmem.runtime.reduce.Accumulators;
import org.oshmem.runtime.stall.CallHistory;
import org.oshmem.runtime.transport.SymmetricRegion;
import org.oshmem.runtime.util.Hash;
import org.oshmem.runtime.util.Members;
import org.oshmem.spi.Accumulator;
import org.oshmem.spi.Call;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Region;
import org.oshmem.spi.Words;

/**
 * Describes a team's current collective call, or else its latest. One object is reused for every call, so that a call
 * allocates nothing.
 *
 * <p>A call's <em>signature</em> is a hash of its name and of the arguments that must be equal on all members. Its
 * <em>stamp</em> is a hash of that and of all earlier signatures, so two members have the same stamp only if they have
 * made the same calls in the same order.
 *
 * <p>A call on any spans or on a scalar is first {@linkplain #describe described}, and then runs as one or more
 * {@linkplain #beginPiece pieces}. Each piece has a number and a stamp of its own.
 */
public final class CollectiveCall implements Call, CallHistory.LatestCall, Cloneable {
    public static final int NO_ROOT = -1;

    /** Which arguments a message shows. */
    private enum Shown {
        NONE,
        ARRAYS,
        DESCRIBED
    }

    final CallHistory history;

    private Accumulators accumulators;

    /** Those of the snapshots that have been recycled. */
    private final ArrayDeque<Accumulators> spareAccumulators = new ArrayDeque<>(0);

    private String name = "";
    private DescribedCall described = new DescribedCall();
    private Shown shown = Shown.NONE;
    private boolean isSymmetric;
    private boolean isInPlace;

    private long number;
    private long signature;
    private long stamp;

    /** {@link #number} and {@link #stamp} in one word, which the stall detector's thread can read whole. */
    private long entry;

    private @Nullable AbstractSpan<?> dest;
    private @Nullable AbstractSpan<?> source;
    private long destStride;
    private long sourceStride;
    private long count;
    private long bytes;
    private int root;
    private boolean rootCopies;
    private @Nullable Op op;
    private boolean reduces;
    private long @Nullable [] blockStarts;
    private @Nullable ArrayCounts counts;
    private @Nullable Blocks blocks;
    private Gpu.@Nullable Stream stream;

    private record ArrayCounts(SymmetricArray<Long> received, SymmetricArray<Long> sent, long sourceLength)
            implements Counts {
        @Override
        public Region send() {
            return sent.region;
        }

        @Override
        public long sendOffset() {
            return sent.offset;
        }

        @Override
        public Region receive() {
            return received.region;
        }

        @Override
        public long receiveOffset() {
            return received.offset;
        }
    }

    CollectiveCall(long teamId, Members members) {
        this.accumulators = new Accumulators(members.size());
        this.history = new CallHistory(teamId, members, this);
    }

    /**
     * Starts a call without array arguments. The description must be equal on all members, and include any arguments
     * that must be.
     */
    public void begin(String description) {
        beginBarrier(description);
        history.keep(entry);
    }

    /**
     * Starts a barrier. Nobody leaves one before all have entered it, so no member will ask about it afterwards, and it
     * is spared the store that keeps it in the history.
     */
    void beginBarrier(String description) {
        show(Shown.NONE);
        if (!isSymmetric) {
            isSymmetric = true;
        }
        count = 0;
        bytes = 0;
        advance(description, 0);
    }

    void beginClosing() {
        history.close(() -> begin("close"));
    }

    /**
     * Starts a call on symmetric arrays. The strides are in elements.
     *
     * @param otherArguments a hash of any other arguments that must be equal on all members
     */
    @OutOfLine
    public void begin(
            String call,
            AbstractSpan<?> newDest,
            AbstractSpan<?> newSource,
            long newDestStride,
            long newSourceStride,
            long newCount,
            long otherArguments) {
        setSpans(newDest, newSource, newDestStride, newSourceStride, newCount);
        show(Shown.ARRAYS);
        isSymmetric = true;
        isInPlace = newDest.memory == newSource.memory && newDest.offset == newSource.offset;
        reduces = false;
        root = NO_ROOT;
        blockStarts = null;
        long arrays = newDest.identity * 31 + newSource.identity;
        advance(
                call,
                arrays
                        + newCount * 0xD6E8FEB86659FD93L
                        + newDestStride * 0xCA5A826395121157L
                        + newSourceStride * 0x9FB21C651E98DF25L
                        + otherArguments * 0xA0761D6478BD642FL);
        history.keep(entry);
    }

    /**
     * Starts an internal step of a call, on the runtime's own memory. It serves calls whose own arguments may differ
     * between members, such as alltoallv. Messages show only the name, since the user never passed these arrays.
     */
    public void beginStep(
            String call, AbstractSpan<?> newDest, AbstractSpan<?> newSource, long newCount, long otherArguments) {
        begin(call, newDest, newSource, 1, 1, newCount, otherArguments);
        show(Shown.NONE);
    }

    /** Records the arguments of a call that runs in pieces. They must be equal on all members. */
    @OutOfLine
    void describe(String call, ElementType<?> type, long wholeCount, @Nullable Op newOp, int newRoot, boolean onHost) {
        described.set(call, type, wholeCount, newOp, newRoot, onHost);
        root = newRoot;
    }

    /** Adds to the described arguments one that messages do not show. */
    void mustAgreeOn(long argument) {
        described.hash = Hash.of(described.hash, argument);
    }

    /** Starts a piece of the described call in which the members only make memory. */
    public void beginSetUp() {
        show(Shown.DESCRIBED);
        advance(described.name, ~described.hash);
        history.keep(entry);
    }

    /**
     * Starts a piece of the described call.
     *
     * @param areSymmetric whether the spans are the runtime's own, and lie at the same place on every member
     */
    @OutOfLine
    void beginPiece(
            AbstractSpan<?> newDest,
            AbstractSpan<?> newSource,
            long newCount,
            @Nullable Op newOp,
            boolean areSymmetric,
            boolean inPlace) {
        setSpans(newDest, newSource, 1, 1, newCount);
        show(Shown.DESCRIBED);
        isSymmetric = areSymmetric;
        isInPlace = inPlace;
        rootCopies = !inPlace;
        blockStarts = null;
        if (newOp != null) {
            reducesWith(newOp);
        }
        advance(described.name, described.hash + newCount * 0xD6E8FEB86659FD93L);
        history.keep(entry);
    }

    /**
     * Starts the piece of an alltoallv on the host in which the blocks move.
     *
     * @param starts where each sender's block goes
     */
    public void beginBlocks(
            AbstractSpan<?> newDest,
            AbstractSpan<?> newSource,
            long largest,
            boolean areSymmetric,
            long[] starts,
            Blocks newBlocks) {
        describe("alltoallv", newDest.type, DescribedCall.UNEQUAL, null, NO_ROOT, true);
        beginPiece(newDest, newSource, largest, null, areSymmetric, false);
        blockStarts = starts;
        blocks = newBlocks;
    }

    /** A copy that keeps describing this call while later ones begin. */
    CollectiveCall snapshot() {
        try {
            CollectiveCall copy = (CollectiveCall) clone();
            copy.described = described.copy();
            copy.accumulators =
                    spareAccumulators.isEmpty() ? accumulators.forSameTeam() : spareAccumulators.removeLast();
            return copy;
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }

    void recycle(CollectiveCall snapshot) {
        spareAccumulators.add(snapshot.accumulators);
    }

    /** Otherwise the latest call would keep the program's arrays alive. */
    public void forgetSpans() {
        if (shown == Shown.DESCRIBED) {
            dest = null;
            source = null;
        }
    }

    private void setSpans(
            AbstractSpan<?> newDest,
            AbstractSpan<?> newSource,
            long newDestStride,
            long newSourceStride,
            long newCount) {
        // Loops pass the same arguments again and again. Comparing is cheaper than storing, since every store must
        // drain before the next call can take the team, and storing a reference also runs the collector's barrier.
        if (dest != newDest
                || source != newSource
                || count != newCount
                || destStride != newDestStride
                || sourceStride != newSourceStride) {
            dest = newDest;
            source = newSource;
            destStride = newDestStride;
            sourceStride = newSourceStride;
            count = newCount;
            bytes = newCount << newDest.shift;
        }
    }

    private void show(Shown arguments) {
        if (shown != arguments) {
            shown = arguments;
        }
    }

    private void advance(String call, long arguments) {
        if (name != call) {
            name = call;
        }
        number++;
        signature = arguments + call.hashCode();
        stamp = Hash.of(stamp, signature);
        entry = CallHistory.entry(number, stamp);
    }

    @Override
    public long entry() {
        return entry;
    }

    void broadcastsFrom(int newRoot, boolean copies) {
        root = newRoot;
        rootCopies = copies;
    }

    void reducesWith(Op newOp) {
        if (op != newOp) {
            op = newOp;
        }
        reduces = true;
    }

    void collectsAt(long @Nullable [] starts) {
        blockStarts = starts;
    }

    void countsIn(SymmetricArray<Long> received, SymmetricArray<Long> sent) {
        long length = requireNonNull(source).length;
        if (counts == null
                || counts.received() != received
                || counts.sent() != sent
                || counts.sourceLength() != length) {
            counts = new ArrayCounts(received, sent, length);
        }
    }

    @Override
    public Blocks blocks() {
        return requireNonNull(blocks, "only an alltoallv on host arrays has such blocks");
    }

    @Override
    public Counts counts() {
        return requireNonNull(counts, "only an alltoallv on device arrays has counts; on the host it has blocks()");
    }

    public void runOn(Gpu.Stream target) {
        stream = target;
    }

    /** Counts the team's calls from 1. */
    @Override
    public long number() {
        return number;
    }

    @Override
    public boolean isSymmetric() {
        return isSymmetric;
    }

    @Override
    public boolean isInPlace() {
        return isInPlace;
    }

    @Override
    public MemorySegment localDest() {
        return requireNonNull(dest).elements;
    }

    @Override
    public MemorySegment localSource() {
        return requireNonNull(source).elements;
    }

    private Region regionOf(@Nullable AbstractSpan<?> span) {
        if (!isSymmetric) {
            throw new IllegalStateException("a call that is not symmetric has no regions");
        }
        return (SymmetricRegion) requireNonNull(span).memory;
    }

    @Override
    public Region dest() {
        return regionOf(dest);
    }

    @Override
    public long destOffset() {
        return requireNonNull(dest).offset;
    }

    @Override
    public long destStride() {
        return destStride << requireNonNull(dest).shift;
    }

    @Override
    public Region source() {
        return regionOf(source);
    }

    @Override
    public long sourceOffset() {
        return requireNonNull(source).offset;
    }

    @Override
    public long sourceStride() {
        return sourceStride << requireNonNull(source).shift;
    }

    @Override
    public ElementType<?> type() {
        return requireNonNull(dest).type;
    }

    @Override
    public long count() {
        return count;
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public int root() {
        return root;
    }

    @Override
    public boolean rootCopies() {
        return rootCopies;
    }

    @Override
    public long blockStart(int pe) {
        return blockStarts == null ? pe * bytes : blockStarts[pe];
    }

    @Override
    public Op op() {
        return requireNonNull(op, "only a reduction has an operation");
    }

    @Override
    public Accumulator accumulator() {
        return accumulators.select(type(), op());
    }

    @Override
    public void readSource(long from, Words into, int index, long size) {
        SmallOperands.read(requireNonNull(source), from, into, index, size);
    }

    @Override
    public void writeDest(long to, Words from, int index, long size) {
        SmallOperands.write(requireNonNull(dest), to, from, index, size);
    }

    @Override
    public boolean tryReduce(Words[] parts, int members, int index) {
        return SmallOperands.tryReduce(op(), requireNonNull(dest), count, parts, members, index);
    }

    @Override
    public long signature() {
        return signature;
    }

    @Override
    public long stamp() {
        return stamp;
    }

    @Override
    public Gpu.Stream stream() {
        return requireNonNull(stream, "only a stream-ordered algorithm has a stream");
    }

    @Override
    public String toString() {
        if (shown == Shown.DESCRIBED) {
            return described.toString();
        } else if (shown == Shown.NONE) {
            return name.endsWith(")") ? name : name + "()";
        }
        String strides = destStride == 1 && sourceStride == 1 ? "" : ", strides " + destStride + " and " + sourceStride;
        return name + "(" + (reduces ? op + ", " : "") + "dest " + dest + ", source " + source + strides + ", count "
                + count + (root == NO_ROOT ? "" : ", root " + root) + ")";
    }
}
