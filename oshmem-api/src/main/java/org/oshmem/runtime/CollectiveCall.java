package org.oshmem.runtime;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.oshmem.ElementType;
import org.oshmem.spi.Call;
import org.oshmem.spi.Gpu;
import org.oshmem.spi.Region;

/** A team's current call, or its latest. One object serves every call, so that none allocates. */
final class CollectiveCall implements Call {
    private String name = "";
    private boolean hasArrays;
    private boolean closing;
    private long number;
    private long signature;
    private long stamp;
    private @Nullable SymmetricArray<?> dest;
    private @Nullable SymmetricArray<?> source;
    private long destStride;
    private long sourceStride;
    private long count;
    private long bytes;
    private Gpu.@Nullable Stream stream;

    /** Starts a call whose name says everything. */
    void begin(String description) {
        hasArrays = false;
        count = 0;
        bytes = 0;
        advance(description, 0);
    }

    void beginClosing() {
        closing = true;
        begin("close");
    }

    /** Starts a call on arrays. Strides are in elements. */
    void begin(
            String call,
            SymmetricArray<?> newDest,
            SymmetricArray<?> newSource,
            long newDestStride,
            long newSourceStride,
            long newCount) {
        // Storing a reference costs a collector's barrier, and loops pass the same ones again and again.
        if (dest != newDest) {
            dest = newDest;
        }
        if (source != newSource) {
            source = newSource;
        }
        hasArrays = true;
        destStride = newDestStride;
        sourceStride = newSourceStride;
        count = newCount;
        bytes = newCount << newDest.shift;
        long arrays = newDest.identity * 31 + newSource.identity;
        advance(
                call,
                arrays
                        + newCount * 0xD6E8FEB86659FD93L
                        + newDestStride * 0xCA5A826395121157L
                        + newSourceStride * 0x9FB21C651E98DF25L);
    }

    private void advance(String call, long arguments) {
        if (name != call) {
            name = call;
        }
        number++;
        signature = arguments + call.hashCode();
        stamp = Hash.of(stamp, signature);
    }

    /** Counts the team's calls from 1. */
    long number() {
        return number;
    }

    void runOn(Gpu.Stream target) {
        stream = target;
    }

    StatusBoard.Status status() {
        return new StatusBoard.Status(number, stamp, closing, toString());
    }

    @Override
    public Region dest() {
        return requireNonNull(dest).region;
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
        return requireNonNull(source).region;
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
        return name + "(dest " + dest + ", source " + source + strides + ", count " + count + ")";
    }
}
