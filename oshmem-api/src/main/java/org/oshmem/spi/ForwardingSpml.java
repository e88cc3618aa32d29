package org.oshmem.spi;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A base class for wrapping a transport's contexts. It passes calls on to a delegate, so a wrapper overrides only those
 * that it wants to change.
 *
 * <p>Each method goes straight to the same method of the delegate. So overriding {@link #put} does not affect
 * {@link #putNbi}, {@link #putStrided}, {@link #putSignal} or {@link #post}; override each form that matters to you.
 *
 * <p>There are two exceptions, so that no signal or atomic escapes a wrapper that watches or delays them:
 * {@link #putSignalNbi} calls this object's {@link #putSignal}, and {@link #fetchAtomicNbi} its {@link #fetchAtomic}. To
 * keep them from blocking, override them and call the delegate.
 */
public abstract class ForwardingSpml implements Spml {
    private final Spml delegate;

    /** Makes a context that passes every call on to {@code delegate}. */
    protected ForwardingSpml(Spml delegate) {
        this.delegate = requireNonNull(delegate);
    }

    @Override
    public void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        delegate.put(dest, destOffset, source, sourceOffset, bytes, pe);
    }

    @Override
    public void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        delegate.get(dest, destOffset, source, sourceOffset, bytes, pe);
    }

    @Override
    public void putStrided(
            Region dest,
            long destOffset,
            long destStride,
            Memory source,
            long sourceOffset,
            long sourceStride,
            long blockBytes,
            long blocks,
            int pe) {
        delegate.putStrided(dest, destOffset, destStride, source, sourceOffset, sourceStride, blockBytes, blocks, pe);
    }

    @Override
    public void getStrided(
            Memory dest,
            long destOffset,
            long destStride,
            Region source,
            long sourceOffset,
            long sourceStride,
            long blockBytes,
            long blocks,
            int pe) {
        delegate.getStrided(dest, destOffset, destStride, source, sourceOffset, sourceStride, blockBytes, blocks, pe);
    }

    @Override
    public void putNbi(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        delegate.putNbi(dest, destOffset, source, sourceOffset, bytes, pe);
    }

    @Override
    public void getNbi(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        delegate.getNbi(dest, destOffset, source, sourceOffset, bytes, pe);
    }

    @Override
    public void putSignal(
            Region dest,
            long destOffset,
            Memory source,
            long sourceOffset,
            long bytes,
            AtomicOp op,
            Region signal,
            long signalOffset,
            long value,
            int pe) {
        delegate.putSignal(dest, destOffset, source, sourceOffset, bytes, op, signal, signalOffset, value, pe);
    }

    @Override
    public void post(
            Region dest,
            long destOffset,
            Memory source,
            long sourceOffset,
            long bytes,
            long flagOffset,
            long flag,
            int pe) {
        delegate.post(dest, destOffset, source, sourceOffset, bytes, flagOffset, flag, pe);
    }

    @Override
    public void peek(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        delegate.peek(dest, destOffset, source, sourceOffset, bytes, pe);
    }

    @Override
    public long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe) {
        return delegate.fetchAtomic(op, dest, offset, width, operand, expected, pe);
    }

    @Override
    public void postAtomic(AtomicOp op, Region dest, long offset, int width, long operand, int pe) {
        delegate.postAtomic(op, dest, offset, width, operand, pe);
    }

    @Override
    public void fence() {
        delegate.fence();
    }

    @Override
    public void quiet() {
        delegate.quiet();
    }

    @Override
    public int progress() {
        return delegate.progress();
    }

    @Override
    public @Nullable MemorySegment mapped(Region region, int pe) {
        return delegate.mapped(region, pe);
    }

    @Override
    public long mappedAddress(Region region, int pe) {
        return delegate.mappedAddress(region, pe);
    }

    @Override
    public void close() {
        delegate.close();
    }
}
