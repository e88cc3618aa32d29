package org.oshmem.runtime;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import org.oshmem.ElementType;
import org.oshmem.Span;
import org.oshmem.SymmetricBytes;
import org.oshmem.spi.Segments;

/** The one implementation of {@link SymmetricBytes}. */
public final class ByteArray extends SymmetricArray<Byte> implements SymmetricBytes {
    ByteArray(Allocation allocation, long offset, long length) {
        super(ElementType.BYTE, allocation, offset, length);
    }

    @Override
    public byte get(long index) {
        checkElement("get", health, index);
        MemorySegment local = elements;
        return local != null ? Segments.offHeap(local).getAtIndex(JAVA_BYTE, index) : (byte) getBits(index);
    }

    @Override
    public void set(long index, byte value) {
        checkElement("set", health, index);
        MemorySegment local = elements;
        if (local != null) {
            Segments.offHeap(local).setAtIndex(JAVA_BYTE, index, value);
        } else {
            fillBits("set", index, 1, value);
        }
    }

    @Override
    public void fill(byte value) {
        fillBits("fill", 0, length, value);
    }

    @Override
    public byte[] toArray() {
        byte[] copy = new byte[arrayLength()];
        Span.of(copy).copyFrom(this);
        return copy;
    }

    @Override
    public ByteArray slice(long index, long count) {
        return new ByteArray(allocation, sliceOffset(index, count), count);
    }
}
