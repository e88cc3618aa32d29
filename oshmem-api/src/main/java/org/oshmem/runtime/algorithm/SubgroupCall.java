package org.oshmem.runtime.algorithm;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.runtime.reduce.Accumulators;
import org.oshmem.runtime.reduce.ScalarReduction;
import org.oshmem.runtime.util.Hash;
import org.oshmem.spi.Accumulator;
import org.oshmem.spi.Call;
import org.oshmem.spi.Collective;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Region;
import org.oshmem.spi.Words;

/** Describes a subgroup's current call. It is reused for every call. */
final class SubgroupCall implements Call {
    /** Where an array starts. */
    static final class Place {
        private @Nullable Region region;
        private long offset;

        // The latest slice that was asked for, so that a loop of calls makes no garbage.
        private @Nullable Region sliced;
        private long slicedAt;
        private MemorySegment slice = MemorySegment.NULL;

        void set(Region newRegion, long newOffset) {
            region = newRegion;
            offset = newOffset;
        }

        Region region() {
            return requireNonNull(region, "a barrier has no arrays");
        }

        MemorySegment slice() {
            if (sliced != region || slicedAt != offset) {
                slice = region().segment().asSlice(offset);
                sliced = region;
                slicedAt = offset;
            }
            return slice;
        }
    }

    final Place dest = new Place();
    final Place source = new Place();

    private final Accumulators accumulators;
    private Collective kind = Collective.BARRIER;
    private @Nullable Op op;
    private ElementType<?> type = ElementType.BYTE;
    private long count;
    private int root;
    private long signature;
    private long stamp;

    SubgroupCall(Accumulators accumulators) {
        this.accumulators = accumulators;
    }

    void beginBarrier(long seed) {
        begin(seed, Collective.BARRIER, null, ElementType.BYTE, 0, 0);
    }

    /** {@code seed} is new for each call, and the same on all members. */
    void begin(long seed, Collective newKind, @Nullable Op newOp, ElementType<?> newType, long newCount, int newRoot) {
        kind = newKind;
        op = newOp;
        type = newType;
        count = newCount;
        root = newRoot;
        long elements = 31L * type.toString().hashCode()
                + (newOp == null ? 0 : newOp.toString().hashCode());
        signature = Hash.of(Hash.of(elements, count), (long) root << Byte.SIZE | kind.index());
        stamp = Hash.of(seed, signature);
    }

    @Override
    public MemorySegment localDest() {
        return dest.slice();
    }

    @Override
    public MemorySegment localSource() {
        return source.slice();
    }

    @Override
    public Region dest() {
        return dest.region();
    }

    @Override
    public long destOffset() {
        return dest.offset;
    }

    @Override
    public long destStride() {
        return type.bytes();
    }

    @Override
    public Region source() {
        return source.region();
    }

    @Override
    public long sourceOffset() {
        return source.offset;
    }

    @Override
    public long sourceStride() {
        return type.bytes();
    }

    @Override
    public ElementType<?> type() {
        return type;
    }

    @Override
    public long count() {
        return count;
    }

    @Override
    public long bytes() {
        return count * type.bytes();
    }

    @Override
    public int root() {
        return root;
    }

    @Override
    public boolean rootCopies() {
        return !isInPlace();
    }

    @Override
    public long blockStart(int pe) {
        return pe * bytes();
    }

    @Override
    public Op op() {
        return requireNonNull(op, "only a reduction has an operation");
    }

    @Override
    public Accumulator accumulator() {
        return accumulators.select(type, op());
    }

    @Override
    public boolean tryReduce(Words[] parts, int members, int index) {
        if (!ScalarReduction.serves(op(), type, count)) {
            return false;
        }
        MemorySegment memory = dest().segment();
        for (int i = 0; i < (int) count; i++) {
            long bits = ScalarReduction.reduce(op(), type, parts, members, index, i);
            long at = dest.offset + (long) i * type.bytes();
            if (type.bytes() == Long.BYTES) {
                memory.set(JAVA_LONG_UNALIGNED, at, bits);
            } else {
                memory.set(JAVA_INT_UNALIGNED, at, (int) bits);
            }
        }
        return true;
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
        throw new UnsupportedOperationException("only a stream-ordered algorithm has a stream");
    }

    @Override
    public String toString() {
        return "a subgroup's " + kind + " of " + bytes() + " bytes";
    }
}
