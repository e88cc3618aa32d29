package org.oshmem.runtime.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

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
        if (!isLoadable()) {
            return (byte) readBits(index);
        }
        try {
            return Segments.offHeap(elements).getAtIndex(JAVA_BYTE, index);
        } catch (IndexOutOfBoundsException _) {
            throw badIndex("get", index);
        }
    }

    @Override
    public void set(long index, byte value) {
        if (!isLoadable()) {
            writeBits(index, value);
            return;
        }
        try {
            Segments.offHeap(elements).setAtIndex(JAVA_BYTE, index, value);
        } catch (IndexOutOfBoundsException _) {
            throw badIndex("set", index);
        }
    }

    @Override
    public void fill(byte value) {
        fillBits(value);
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
