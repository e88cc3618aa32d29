package org.oshmem.runtime;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import org.oshmem.Context;
import org.oshmem.ElementType;
import org.oshmem.Span;
import org.oshmem.SymmetricDoubles;
import org.oshmem.SymmetricFloats;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricLongs;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/** A context's atomics, and what all its operations share. */
abstract class AtomicAccess implements Context {
    final Health health;
    final Channels channels;
    final Members members;
    final Spml spml;

    /** The PEs that may be targets: the team's size, or 0 once the context is closed. */
    private int targets;

    /** The same if the numbers are the world's, else 0. */
    int worldTargets;

    AtomicAccess(Health health, Channels channels, Members members) {
        this.targets = members.size();
        this.worldTargets = members.isWorld() ? targets : 0;
        this.health = health;
        this.channels = channels;
        this.members = members;
        Router router = new Router(channels, members);
        this.spml = health.monitors == null ? router : new WatchedSpml(router, members, health.monitors);
    }

    final boolean isOpen() {
        return targets != 0;
    }

    final void markClosed() {
        targets = 0;
        worldTargets = 0;
    }

    final void checkOpen(String call) {
        health.check(call);
        if (targets == 0) {
            throw new IllegalStateException(Errors.at(call, health) + "the context is closed");
        }
    }

    /** Checks that the context is usable and has such a PE, and returns its number in the world. */
    final int target(String call, int pe) {
        return pe >= 0 && pe < worldTargets && health.isClear() ? pe : checkedTarget(call, pe);
    }

    private int checkedTarget(String call, int pe) {
        if (pe < 0 || pe >= targets) {
            health.check(call);
            checkOpen(call);
            throw Errors.badPe(call, health, "the target PE", pe, members.size());
        }
        int worldPe = members.worldPe(pe);
        health.checkAccess(call, worldPe);
        return worldPe;
    }

    private long atomic(
            String call,
            AtomicOp op,
            SymmetricArray<?> array,
            int width,
            long index,
            long operand,
            long expected,
            int pe,
            boolean fetches) {
        MemorySegment peer = array.atomicPeers[target(call, pe)];
        array.checkElement(call, health, index);
        long offset = array.offset + index * width;
        return peer != null
                ? Segments.atomic(op, peer, offset, width, operand, expected)
                : routed(call, op, array, offset, operand, expected, pe, fetches);
    }

    private long routed(
            String call,
            AtomicOp op,
            SymmetricArray<?> array,
            long offset,
            long operand,
            long expected,
            int pe,
            boolean fetches) {
        if (array.elements == null) {
            throw Errors.notOnHost(call, health);
        }
        if (fetches) {
            return spml.fetchAtomic(op, array.region, offset, array.type.bytes(), operand, expected, pe);
        }
        spml.postAtomic(op, array.region, offset, array.type.bytes(), operand, pe);
        return 0;
    }

    @Override
    public final int atomicFetch(SymmetricInts source, long index, int pe) {
        return (int) atomic("atomicFetch", AtomicOp.FETCH, (IntArray) source, Integer.BYTES, index, 0, 0, pe, true);
    }

    @Override
    public final void atomicSet(SymmetricInts dest, long index, int value, int pe) {
        atomic("atomicSet", AtomicOp.SWAP, (IntArray) dest, Integer.BYTES, index, value, 0, pe, false);
    }

    @Override
    public final int atomicSwap(SymmetricInts dest, long index, int value, int pe) {
        return (int) atomic("atomicSwap", AtomicOp.SWAP, (IntArray) dest, Integer.BYTES, index, value, 0, pe, true);
    }

    @Override
    public final long atomicFetch(SymmetricLongs source, long index, int pe) {
        return atomic("atomicFetch", AtomicOp.FETCH, (LongArray) source, Long.BYTES, index, 0, 0, pe, true);
    }

    @Override
    public final void atomicSet(SymmetricLongs dest, long index, long value, int pe) {
        atomic("atomicSet", AtomicOp.SWAP, (LongArray) dest, Long.BYTES, index, value, 0, pe, false);
    }

    @Override
    public final long atomicSwap(SymmetricLongs dest, long index, long value, int pe) {
        return atomic("atomicSwap", AtomicOp.SWAP, (LongArray) dest, Long.BYTES, index, value, 0, pe, true);
    }

    @Override
    public final float atomicFetch(SymmetricFloats source, long index, int pe) {
        return Float.intBitsToFloat(
                (int) atomic("atomicFetch", AtomicOp.FETCH, (FloatArray) source, Float.BYTES, index, 0, 0, pe, true));
    }

    @Override
    public final void atomicSet(SymmetricFloats dest, long index, float value, int pe) {
        atomic(
                "atomicSet",
                AtomicOp.SWAP,
                (FloatArray) dest,
                Float.BYTES,
                index,
                Float.floatToRawIntBits(value),
                0,
                pe,
                false);
    }

    @Override
    public final float atomicSwap(SymmetricFloats dest, long index, float value, int pe) {
        return Float.intBitsToFloat((int) atomic(
                "atomicSwap",
                AtomicOp.SWAP,
                (FloatArray) dest,
                Float.BYTES,
                index,
                Float.floatToRawIntBits(value),
                0,
                pe,
                true));
    }

    @Override
    public final double atomicFetch(SymmetricDoubles source, long index, int pe) {
        return Double.longBitsToDouble(
                atomic("atomicFetch", AtomicOp.FETCH, (DoubleArray) source, Double.BYTES, index, 0, 0, pe, true));
    }

    @Override
    public final void atomicSet(SymmetricDoubles dest, long index, double value, int pe) {
        atomic(
                "atomicSet",
                AtomicOp.SWAP,
                (DoubleArray) dest,
                Double.BYTES,
                index,
                Double.doubleToRawLongBits(value),
                0,
                pe,
                false);
    }

    @Override
    public final double atomicSwap(SymmetricDoubles dest, long index, double value, int pe) {
        return Double.longBitsToDouble(atomic(
                "atomicSwap",
                AtomicOp.SWAP,
                (DoubleArray) dest,
                Double.BYTES,
                index,
                Double.doubleToRawLongBits(value),
                0,
                pe,
                true));
    }

    @Override
    public final int atomicCompareSwap(SymmetricInts dest, long index, int expected, int value, int pe) {
        return (int) atomic(
                "atomicCompareSwap",
                AtomicOp.COMPARE_SWAP,
                (IntArray) dest,
                Integer.BYTES,
                index,
                value,
                expected,
                pe,
                true);
    }

    @Override
    public final int atomicFetchAdd(SymmetricInts dest, long index, int value, int pe) {
        return (int) atomic("atomicFetchAdd", AtomicOp.ADD, (IntArray) dest, Integer.BYTES, index, value, 0, pe, true);
    }

    @Override
    public final void atomicAdd(SymmetricInts dest, long index, int value, int pe) {
        atomic("atomicAdd", AtomicOp.ADD, (IntArray) dest, Integer.BYTES, index, value, 0, pe, false);
    }

    @Override
    public final int atomicFetchAnd(SymmetricInts dest, long index, int value, int pe) {
        return (int) atomic("atomicFetchAnd", AtomicOp.AND, (IntArray) dest, Integer.BYTES, index, value, 0, pe, true);
    }

    @Override
    public final void atomicAnd(SymmetricInts dest, long index, int value, int pe) {
        atomic("atomicAnd", AtomicOp.AND, (IntArray) dest, Integer.BYTES, index, value, 0, pe, false);
    }

    @Override
    public final int atomicFetchOr(SymmetricInts dest, long index, int value, int pe) {
        return (int) atomic("atomicFetchOr", AtomicOp.OR, (IntArray) dest, Integer.BYTES, index, value, 0, pe, true);
    }

    @Override
    public final void atomicOr(SymmetricInts dest, long index, int value, int pe) {
        atomic("atomicOr", AtomicOp.OR, (IntArray) dest, Integer.BYTES, index, value, 0, pe, false);
    }

    @Override
    public final int atomicFetchXor(SymmetricInts dest, long index, int value, int pe) {
        return (int) atomic("atomicFetchXor", AtomicOp.XOR, (IntArray) dest, Integer.BYTES, index, value, 0, pe, true);
    }

    @Override
    public final void atomicXor(SymmetricInts dest, long index, int value, int pe) {
        atomic("atomicXor", AtomicOp.XOR, (IntArray) dest, Integer.BYTES, index, value, 0, pe, false);
    }

    @Override
    public final long atomicCompareSwap(SymmetricLongs dest, long index, long expected, long value, int pe) {
        return atomic(
                "atomicCompareSwap",
                AtomicOp.COMPARE_SWAP,
                (LongArray) dest,
                Long.BYTES,
                index,
                value,
                expected,
                pe,
                true);
    }

    @Override
    public final long atomicFetchAdd(SymmetricLongs dest, long index, long value, int pe) {
        return atomic("atomicFetchAdd", AtomicOp.ADD, (LongArray) dest, Long.BYTES, index, value, 0, pe, true);
    }

    @Override
    public final void atomicAdd(SymmetricLongs dest, long index, long value, int pe) {
        atomic("atomicAdd", AtomicOp.ADD, (LongArray) dest, Long.BYTES, index, value, 0, pe, false);
    }

    @Override
    public final long atomicFetchAnd(SymmetricLongs dest, long index, long value, int pe) {
        return atomic("atomicFetchAnd", AtomicOp.AND, (LongArray) dest, Long.BYTES, index, value, 0, pe, true);
    }

    @Override
    public final void atomicAnd(SymmetricLongs dest, long index, long value, int pe) {
        atomic("atomicAnd", AtomicOp.AND, (LongArray) dest, Long.BYTES, index, value, 0, pe, false);
    }

    @Override
    public final long atomicFetchOr(SymmetricLongs dest, long index, long value, int pe) {
        return atomic("atomicFetchOr", AtomicOp.OR, (LongArray) dest, Long.BYTES, index, value, 0, pe, true);
    }

    @Override
    public final void atomicOr(SymmetricLongs dest, long index, long value, int pe) {
        atomic("atomicOr", AtomicOp.OR, (LongArray) dest, Long.BYTES, index, value, 0, pe, false);
    }

    @Override
    public final long atomicFetchXor(SymmetricLongs dest, long index, long value, int pe) {
        return atomic("atomicFetchXor", AtomicOp.XOR, (LongArray) dest, Long.BYTES, index, value, 0, pe, true);
    }

    @Override
    public final void atomicXor(SymmetricLongs dest, long index, long value, int pe) {
        atomic("atomicXor", AtomicOp.XOR, (LongArray) dest, Long.BYTES, index, value, 0, pe, false);
    }

    /** Checks where a result is to go. Java evaluates this before the atomic that gives it. */
    private MemorySegment resultOf(String call, Span<?> fetch, ElementType<?> type) {
        View<?> view = (View<?>) fetch;
        view.checkUsable(call, "fetch", health);
        view.checkWritable(call, health);
        view.checkRange(call, "fetch", health, 0, 1);
        if (view.elements == null) {
            throw Errors.notOnHost(call, health);
        }
        if (view.type != type) {
            throw new IllegalArgumentException(Errors.at(call, health) + "fetch holds " + view.type + ", not " + type);
        }
        return view.elements;
    }

    @Override
    public final void atomicFetchNbi(Span<Integer> fetch, SymmetricInts source, long index, int pe) {
        resultOf("atomicFetchNbi", fetch, ElementType.INT).set(JAVA_INT_UNALIGNED, 0, atomicFetch(source, index, pe));
    }

    @Override
    public final void atomicFetchNbi(Span<Long> fetch, SymmetricLongs source, long index, int pe) {
        resultOf("atomicFetchNbi", fetch, ElementType.LONG).set(JAVA_LONG_UNALIGNED, 0, atomicFetch(source, index, pe));
    }

    @Override
    public final void atomicFetchNbi(Span<Float> fetch, SymmetricFloats source, long index, int pe) {
        resultOf("atomicFetchNbi", fetch, ElementType.FLOAT)
                .set(JAVA_FLOAT_UNALIGNED, 0, atomicFetch(source, index, pe));
    }

    @Override
    public final void atomicFetchNbi(Span<Double> fetch, SymmetricDoubles source, long index, int pe) {
        resultOf("atomicFetchNbi", fetch, ElementType.DOUBLE)
                .set(JAVA_DOUBLE_UNALIGNED, 0, atomicFetch(source, index, pe));
    }

    @Override
    public final void atomicSwapNbi(Span<Integer> fetch, SymmetricInts dest, long index, int value, int pe) {
        resultOf("atomicSwapNbi", fetch, ElementType.INT)
                .set(JAVA_INT_UNALIGNED, 0, atomicSwap(dest, index, value, pe));
    }

    @Override
    public final void atomicSwapNbi(Span<Long> fetch, SymmetricLongs dest, long index, long value, int pe) {
        resultOf("atomicSwapNbi", fetch, ElementType.LONG)
                .set(JAVA_LONG_UNALIGNED, 0, atomicSwap(dest, index, value, pe));
    }

    @Override
    public final void atomicSwapNbi(Span<Float> fetch, SymmetricFloats dest, long index, float value, int pe) {
        resultOf("atomicSwapNbi", fetch, ElementType.FLOAT)
                .set(JAVA_FLOAT_UNALIGNED, 0, atomicSwap(dest, index, value, pe));
    }

    @Override
    public final void atomicSwapNbi(Span<Double> fetch, SymmetricDoubles dest, long index, double value, int pe) {
        resultOf("atomicSwapNbi", fetch, ElementType.DOUBLE)
                .set(JAVA_DOUBLE_UNALIGNED, 0, atomicSwap(dest, index, value, pe));
    }

    @Override
    public final void atomicCompareSwapNbi(
            Span<Integer> fetch, SymmetricInts dest, long index, int expected, int value, int pe) {
        resultOf("atomicCompareSwapNbi", fetch, ElementType.INT)
                .set(JAVA_INT_UNALIGNED, 0, atomicCompareSwap(dest, index, expected, value, pe));
    }

    @Override
    public final void atomicCompareSwapNbi(
            Span<Long> fetch, SymmetricLongs dest, long index, long expected, long value, int pe) {
        resultOf("atomicCompareSwapNbi", fetch, ElementType.LONG)
                .set(JAVA_LONG_UNALIGNED, 0, atomicCompareSwap(dest, index, expected, value, pe));
    }

    @Override
    public final void atomicFetchIncNbi(Span<Integer> fetch, SymmetricInts dest, long index, int pe) {
        resultOf("atomicFetchIncNbi", fetch, ElementType.INT)
                .set(JAVA_INT_UNALIGNED, 0, atomicFetchInc(dest, index, pe));
    }

    @Override
    public final void atomicFetchIncNbi(Span<Long> fetch, SymmetricLongs dest, long index, int pe) {
        resultOf("atomicFetchIncNbi", fetch, ElementType.LONG)
                .set(JAVA_LONG_UNALIGNED, 0, atomicFetchInc(dest, index, pe));
    }

    @Override
    public final void atomicFetchAddNbi(Span<Integer> fetch, SymmetricInts dest, long index, int value, int pe) {
        resultOf("atomicFetchAddNbi", fetch, ElementType.INT)
                .set(JAVA_INT_UNALIGNED, 0, atomicFetchAdd(dest, index, value, pe));
    }

    @Override
    public final void atomicFetchAddNbi(Span<Long> fetch, SymmetricLongs dest, long index, long value, int pe) {
        resultOf("atomicFetchAddNbi", fetch, ElementType.LONG)
                .set(JAVA_LONG_UNALIGNED, 0, atomicFetchAdd(dest, index, value, pe));
    }

    @Override
    public final void atomicFetchAndNbi(Span<Integer> fetch, SymmetricInts dest, long index, int value, int pe) {
        resultOf("atomicFetchAndNbi", fetch, ElementType.INT)
                .set(JAVA_INT_UNALIGNED, 0, atomicFetchAnd(dest, index, value, pe));
    }

    @Override
    public final void atomicFetchAndNbi(Span<Long> fetch, SymmetricLongs dest, long index, long value, int pe) {
        resultOf("atomicFetchAndNbi", fetch, ElementType.LONG)
                .set(JAVA_LONG_UNALIGNED, 0, atomicFetchAnd(dest, index, value, pe));
    }

    @Override
    public final void atomicFetchOrNbi(Span<Integer> fetch, SymmetricInts dest, long index, int value, int pe) {
        resultOf("atomicFetchOrNbi", fetch, ElementType.INT)
                .set(JAVA_INT_UNALIGNED, 0, atomicFetchOr(dest, index, value, pe));
    }

    @Override
    public final void atomicFetchOrNbi(Span<Long> fetch, SymmetricLongs dest, long index, long value, int pe) {
        resultOf("atomicFetchOrNbi", fetch, ElementType.LONG)
                .set(JAVA_LONG_UNALIGNED, 0, atomicFetchOr(dest, index, value, pe));
    }

    @Override
    public final void atomicFetchXorNbi(Span<Integer> fetch, SymmetricInts dest, long index, int value, int pe) {
        resultOf("atomicFetchXorNbi", fetch, ElementType.INT)
                .set(JAVA_INT_UNALIGNED, 0, atomicFetchXor(dest, index, value, pe));
    }

    @Override
    public final void atomicFetchXorNbi(Span<Long> fetch, SymmetricLongs dest, long index, long value, int pe) {
        resultOf("atomicFetchXorNbi", fetch, ElementType.LONG)
                .set(JAVA_LONG_UNALIGNED, 0, atomicFetchXor(dest, index, value, pe));
    }
}
