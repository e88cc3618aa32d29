package org.oshmem.runtime;

import org.oshmem.ElementType;
import org.oshmem.Span;

/** A span of {@link WrappedMemory}. */
final class WrappedSpan<T> extends View<T> {
    private final WrappedMemory wrapped;

    WrappedSpan(ElementType<T> type, WrappedMemory memory, long offset, long length) {
        super(type, memory, offset, length, 0);
        this.wrapped = memory;
    }

    @Override
    public Span<T> slice(long index, long count) {
        return new WrappedSpan<>(type, wrapped, sliceOffset(index, count), count);
    }

    /** Between any two spans that are not symmetric, one of which is this. */
    void copy(View<T> dest, View<T> source) {
        long bytes = source.length << shift;
        if (bytes != 0) {
            wrapped.gpu().copyStrided(dest.memory, dest.offset, bytes, source.memory, source.offset, bytes, bytes, 1);
        }
    }

    @Override
    void checkLive(String call) {
        wrapped.health().check(call);
    }

    @Override
    String where(String call) {
        return Errors.at(call, wrapped.health());
    }

    @Override
    public String toString() {
        return "wrapped device " + super.toString();
    }
}
