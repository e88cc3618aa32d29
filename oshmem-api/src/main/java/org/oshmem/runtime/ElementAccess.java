package org.oshmem.runtime;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;
import org.oshmem.SymmetricBytes;
import org.oshmem.SymmetricDoubles;
import org.oshmem.SymmetricFloats;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.SymmetricShorts;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Segments;

/** A context's puts and gets of one value. */
abstract class ElementAccess extends AtomicAccess {
    /** Where one value waits for a transport. */
    private static final ThreadLocal<Memory> WORD =
            ThreadLocal.withInitial(() -> Memory.of(MemorySegment.ofArray(new long[1])));

    ElementAccess(Health health, Channels channels, Members members) {
        super(health, channels, members);
    }

    /** Checks an access to one element, and returns the peer's region if it is mapped. */
    private @Nullable MemorySegment peer(String call, SymmetricArray<?> array, long index, int pe) {
        int target = target(call, pe);
        array.checkElement(call, health, index);
        return array.peers[target];
    }

    private void putBits(SymmetricArray<?> array, long index, long bits, int pe) {
        Memory word = WORD.get();
        Words.write(word.segment(), 0, array.type.bytes(), bits);
        spml.put(array.region, array.at(index), word, 0, array.type.bytes(), pe);
    }

    final long getBits(SymmetricArray<?> array, long index, int pe) {
        Memory word = WORD.get();
        spml.get(word, 0, array.region, array.at(index), array.type.bytes(), pe);
        return Words.read(word.segment(), 0, array.type.bytes());
    }

    /** Keeps the JIT from lifting a get out of a loop that polls. Pairs with nothing: a get orders no other access. */
    static void readAfresh() {
        VarHandle.loadLoadFence();
    }

    @Override
    public final void p(SymmetricBytes dest, long index, byte value, int pe) {
        ByteArray array = (ByteArray) dest;
        MemorySegment peer = peer("p", array, index, pe);
        if (peer != null) {
            Segments.offHeap(peer).set(JAVA_BYTE, array.offset + index, value);
        } else {
            putBits(array, index, value, pe);
        }
    }

    @Override
    public final byte g(SymmetricBytes source, long index, int pe) {
        readAfresh();
        ByteArray array = (ByteArray) source;
        MemorySegment peer = peer("g", array, index, pe);
        return peer != null
                ? Segments.offHeap(peer).get(JAVA_BYTE, array.offset + index)
                : (byte) getBits(array, index, pe);
    }

    @Override
    public final void p(SymmetricShorts dest, long index, short value, int pe) {
        ShortArray array = (ShortArray) dest;
        MemorySegment peer = peer("p", array, index, pe);
        if (peer != null) {
            Segments.offHeap(peer).set(JAVA_SHORT_UNALIGNED, array.offset + index * Short.BYTES, value);
        } else {
            putBits(array, index, value, pe);
        }
    }

    @Override
    public final short g(SymmetricShorts source, long index, int pe) {
        readAfresh();
        ShortArray array = (ShortArray) source;
        MemorySegment peer = peer("g", array, index, pe);
        return peer != null
                ? Segments.offHeap(peer).get(JAVA_SHORT_UNALIGNED, array.offset + index * Short.BYTES)
                : (short) getBits(array, index, pe);
    }

    @Override
    public final void p(SymmetricInts dest, long index, int value, int pe) {
        IntArray array = (IntArray) dest;
        MemorySegment peer = peer("p", array, index, pe);
        if (peer != null) {
            Segments.offHeap(peer).set(JAVA_INT_UNALIGNED, array.offset + index * Integer.BYTES, value);
        } else {
            putBits(array, index, value, pe);
        }
    }

    @Override
    public final int g(SymmetricInts source, long index, int pe) {
        readAfresh();
        IntArray array = (IntArray) source;
        MemorySegment peer = peer("g", array, index, pe);
        return peer != null
                ? Segments.offHeap(peer).get(JAVA_INT_UNALIGNED, array.offset + index * Integer.BYTES)
                : (int) getBits(array, index, pe);
    }

    @Override
    public final void p(SymmetricLongs dest, long index, long value, int pe) {
        LongArray array = (LongArray) dest;
        MemorySegment peer = peer("p", array, index, pe);
        if (peer != null) {
            Segments.offHeap(peer).set(JAVA_LONG_UNALIGNED, array.offset + index * Long.BYTES, value);
        } else {
            putBits(array, index, value, pe);
        }
    }

    @Override
    public final long g(SymmetricLongs source, long index, int pe) {
        readAfresh();
        LongArray array = (LongArray) source;
        MemorySegment peer = peer("g", array, index, pe);
        return peer != null
                ? Segments.offHeap(peer).get(JAVA_LONG_UNALIGNED, array.offset + index * Long.BYTES)
                : getBits(array, index, pe);
    }

    @Override
    public final void p(SymmetricFloats dest, long index, float value, int pe) {
        FloatArray array = (FloatArray) dest;
        MemorySegment peer = peer("p", array, index, pe);
        if (peer != null) {
            Segments.offHeap(peer).set(JAVA_FLOAT_UNALIGNED, array.offset + index * Float.BYTES, value);
        } else {
            putBits(array, index, Float.floatToRawIntBits(value), pe);
        }
    }

    @Override
    public final float g(SymmetricFloats source, long index, int pe) {
        readAfresh();
        FloatArray array = (FloatArray) source;
        MemorySegment peer = peer("g", array, index, pe);
        return peer != null
                ? Segments.offHeap(peer).get(JAVA_FLOAT_UNALIGNED, array.offset + index * Float.BYTES)
                : Float.intBitsToFloat((int) getBits(array, index, pe));
    }

    @Override
    public final void p(SymmetricDoubles dest, long index, double value, int pe) {
        DoubleArray array = (DoubleArray) dest;
        MemorySegment peer = peer("p", array, index, pe);
        if (peer != null) {
            Segments.offHeap(peer).set(JAVA_DOUBLE_UNALIGNED, array.offset + index * Double.BYTES, value);
        } else {
            putBits(array, index, Double.doubleToRawLongBits(value), pe);
        }
    }

    @Override
    public final double g(SymmetricDoubles source, long index, int pe) {
        readAfresh();
        DoubleArray array = (DoubleArray) source;
        MemorySegment peer = peer("g", array, index, pe);
        return peer != null
                ? Segments.offHeap(peer).get(JAVA_DOUBLE_UNALIGNED, array.offset + index * Double.BYTES)
                : Double.longBitsToDouble(getBits(array, index, pe));
    }
}
