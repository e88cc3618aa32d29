package org.oshmem.runtime;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.MemorySpace;
import org.oshmem.Symmetric;

/** What the six symmetric array types share. */
public abstract non-sealed class SymmetricArray<T> extends View<T> implements Symmetric<T> {
    final Allocation allocation;
    final SymmetricRegion region;
    final Pe pe;
    final Health health;

    // The region's tables, one load nearer; or empty ones, which send every call past the monitors.
    final @Nullable MemorySegment[] peers;
    final @Nullable MemorySegment[] atomicPeers;

    /** The type, if there is an element and it has 64 bits: one comparison then checks all three. */
    final @Nullable ElementType<T> wordType;

    SymmetricArray(ElementType<T> type, Allocation allocation, long offset, long length) {
        super(
                type,
                allocation.region,
                offset,
                length,
                Hash.of(Hash.of(allocation.serial, offset), allocation.region.space() == MemorySpace.HOST ? 0 : 1));
        this.allocation = allocation;
        this.region = allocation.region;
        this.pe = allocation.heap.pe();
        this.health = pe.health();
        this.peers = health.monitors == null ? region.peers : pe.noPeers;
        this.atomicPeers = health.monitors == null ? region.atomicPeers : pe.noPeers;
        this.wordType = length != 0 && type.bytes() == Long.BYTES ? type : null;
    }

    @Override
    public final MemorySegment segment() {
        checkLive("segment");
        if (elements == null) {
            throw new UnsupportedOperationException(where("segment") + "a device array has none");
        }
        return elements;
    }

    /** Checks that this is a live host array with such an element, and returns the elements. */
    final MemorySegment hostWords(String call, Health user, long index) {
        checkElement(call, user, index);
        if (elements == null) {
            throw Errors.notOnHost(call, user);
        }
        return elements;
    }

    /** Where element 0 lies in the heap's own numbering, which is the same on all PEs. */
    final long heapAddress() {
        return allocation.address + offset - allocation.offset;
    }

    @SuppressWarnings("unchecked") // each branch has just compared the type
    static <T> SymmetricArray<T> of(ElementType<T> type, Allocation allocation, long length) {
        long offset = allocation.offset;
        SymmetricArray<?> array;
        if (type == ElementType.BYTE) {
            array = new ByteArray(allocation, offset, length);
        } else if (type == ElementType.SHORT) {
            array = new ShortArray(allocation, offset, length);
        } else if (type == ElementType.INT) {
            array = new IntArray(allocation, offset, length);
        } else if (type == ElementType.LONG) {
            array = new LongArray(allocation, offset, length);
        } else if (type == ElementType.FLOAT) {
            array = new FloatArray(allocation, offset, length);
        } else {
            array = new DoubleArray(allocation, offset, length);
        }
        return (SymmetricArray<T>) array;
    }

    final void checkElement(String call, Health user, long index) {
        if (!allocation.isLiveOn(user)) {
            throw unusable(call, "the array", user);
        }
        if (index < 0 || index >= length) {
            throw badIndex(call, index);
        }
    }

    private IndexOutOfBoundsException badIndex(String call, long index) {
        return new IndexOutOfBoundsException(
                where(call) + "index " + index + " is outside the array, of length " + length);
    }

    final RuntimeException unusable(String call, String role, Health user) {
        String where = Errors.at(call, user) + role + ", " + this + ", ";
        if (health.isClosed()) {
            return new IllegalStateException(where + "belongs to a job that is closed");
        }
        return health == user
                ? new IllegalStateException(where + "has been freed")
                : new IllegalArgumentException(where + "belongs to another PE or job: " + pe);
    }

    @Override
    final void checkLive(String call) {
        checkUsable(call, "the array", health);
    }

    @Override
    final String where(String call) {
        return Errors.at(call, health);
    }

    final int arrayLength() {
        checkLive("toArray");
        if (length > Integer.MAX_VALUE - 8) {
            throw new IllegalStateException(
                    where("toArray") + length + " elements do not fit in a Java array; copy slices");
        }
        return (int) length;
    }

    /** One element of a device array. */
    final long getBits(long index) {
        return pe.getBits(this, index, pe.myPe());
    }

    final void fillBits(String call, long index, long count, long bits) {
        checkLive(call);
        allocation.heap.fill(region, at(index), type.bytes(), bits, count);
    }

    /** Such as {@code long[64]#3+8}: the type and length, the allocation's number, and where a slice starts. */
    @Override
    public final String toString() {
        long start = (offset - allocation.offset) >> shift;
        return (elements == null ? "device " : "") + super.toString() + "#" + allocation.serial
                + (start == 0 ? "" : "+" + start);
    }
}
