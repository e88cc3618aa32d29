package org.oshmem.runtime.collective;

import static java.util.Objects.requireNonNull;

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
 */
public final class CollectiveCall implements Call, CallHistory.LatestCall {
    static final int NO_ROOT = -1;

    final CallHistory history;

    private final Accumulators accumulators;
    private String name = "";
    private boolean hasArrays;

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
        hasArrays = false;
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
        hasArrays = true;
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
        hasArrays = false;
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

    void collectsAt(long[] starts) {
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
    public Counts counts() {
        return requireNonNull(counts, "only an alltoallv has counts");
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
    public Region dest() {
        return (SymmetricRegion) requireNonNull(dest).memory;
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
        return (SymmetricRegion) requireNonNull(source).memory;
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
        if (!hasArrays) {
            return name.endsWith(")") ? name : name + "()";
        }
        String strides = destStride == 1 && sourceStride == 1 ? "" : ", strides " + destStride + " and " + sourceStride;
        return name + "(" + (reduces ? op + ", " : "") + "dest " + dest + ", source " + source + strides + ", count "
                + count + (root == NO_ROOT ? "" : ", root " + root) + ")";
    }
}
