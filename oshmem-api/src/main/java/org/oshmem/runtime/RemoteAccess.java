package org.oshmem.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;
import org.oshmem.SignalOp;
import org.oshmem.Span;
import org.oshmem.Symmetric;
import org.oshmem.SymmetricLongs;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Segments;

/** A context's bulk puts and gets. For a mapped peer each is its checks and a copy, with no call into a plugin. */
abstract class RemoteAccess extends ElementAccess {
    RemoteAccess(Health health, Channels channels, Members members) {
        super(health, channels, members);
    }

    private void checkPair(String call, View<?> dest, View<?> source) {
        dest.checkUsable(call, "dest", health);
        source.checkUsable(call, "source", health);
        dest.checkSameType(call, health, source);
    }

    /**
     * The peer's region, if this is a valid transfer of one 64-bit element between mapped arrays; else null. Latency
     * matters most there, and the general checks would take longer than the transfer.
     */
    private @Nullable MemorySegment peerForWord(SymmetricArray<?> remote, View<?> local, long count, int pe) {
        @Nullable MemorySegment[] peers = remote.peers;
        boolean valid = count == 1
                && local instanceof SymmetricArray<?> array
                && remote.wordType == array.type
                && array.length != 0
                && remote.allocation.isLiveOn(health)
                && array.allocation.isLiveOn(health)
                && health.isClear()
                && pe >= 0
                && pe < worldTargets;
        return valid ? peers[pe] : null;
    }

    @Override
    public final <T> void put(Symmetric<T> dest, Span<T> source, long count, int pe) {
        SymmetricArray<T> to = (SymmetricArray<T>) dest;
        View<T> from = (View<T>) source;
        MemorySegment peer = peerForWord(to, from, count, pe);
        MemorySegment local = from.elements;
        if (peer != null && local != null) {
            Segments.offHeap(peer)
                    .set(JAVA_LONG_UNALIGNED, to.offset, Segments.offHeap(local).get(JAVA_LONG_UNALIGNED, 0));
        } else {
            put(dest, 0, source, 0, count, pe);
        }
    }

    @Override
    public final <T> void get(Span<T> dest, Symmetric<T> source, long count, int pe) {
        readAfresh();
        View<T> to = (View<T>) dest;
        SymmetricArray<T> from = (SymmetricArray<T>) source;
        MemorySegment peer = peerForWord(from, to, count, pe);
        MemorySegment local = to.elements;
        if (peer != null && local != null) {
            Segments.offHeap(local)
                    .set(JAVA_LONG_UNALIGNED, 0, Segments.offHeap(peer).get(JAVA_LONG_UNALIGNED, from.offset));
        } else {
            get(dest, 0, source, 0, count, pe);
        }
    }

    @Override
    public final <T> void put(Symmetric<T> dest, long destIndex, Span<T> source, long sourceIndex, long count, int pe) {
        SymmetricArray<T> to = (SymmetricArray<T>) dest;
        View<T> from = (View<T>) source;
        MemorySegment peer = to.peers[target("put", pe)];
        checkPair("put", to, from);
        to.checkRange("put", "dest", health, destIndex, count);
        from.checkRange("put", "source", health, sourceIndex, count);
        MemorySegment local = from.elements;
        if (peer != null && local != null) {
            Segments.copy(peer, to.at(destIndex), local, sourceIndex << to.shift, count << to.shift);
        } else {
            spml.put(to.region, to.at(destIndex), from.memory, from.at(sourceIndex), count << to.shift, pe);
        }
    }

    @Override
    public final <T> void get(Span<T> dest, long destIndex, Symmetric<T> source, long sourceIndex, long count, int pe) {
        readAfresh();
        View<T> to = (View<T>) dest;
        SymmetricArray<T> from = (SymmetricArray<T>) source;
        MemorySegment peer = from.peers[target("get", pe)];
        checkPair("get", to, from);
        to.checkRange("get", "dest", health, destIndex, count);
        from.checkRange("get", "source", health, sourceIndex, count);
        MemorySegment local = to.elements;
        if (peer != null && local != null) {
            Segments.copy(local, destIndex << to.shift, peer, from.at(sourceIndex), count << to.shift);
        } else {
            spml.get(to.memory, to.at(destIndex), from.region, from.at(sourceIndex), count << to.shift, pe);
        }
    }

    @Override
    public final <T> void iput(
            Symmetric<T> dest, Span<T> source, long destStride, long sourceStride, long count, int pe) {
        putBlocks("iput", (SymmetricArray<T>) dest, (View<T>) source, destStride, sourceStride, 1, count, pe);
    }

    @Override
    public final <T> void iget(
            Span<T> dest, Symmetric<T> source, long destStride, long sourceStride, long count, int pe) {
        getBlocks("iget", (View<T>) dest, (SymmetricArray<T>) source, destStride, sourceStride, 1, count, pe);
    }

    @Override
    public final <T> void ibput(
            Symmetric<T> dest,
            Span<T> source,
            long destStride,
            long sourceStride,
            long blockSize,
            long blocks,
            int pe) {
        putBlocks("ibput", (SymmetricArray<T>) dest, (View<T>) source, destStride, sourceStride, blockSize, blocks, pe);
    }

    @Override
    public final <T> void ibget(
            Span<T> dest,
            Symmetric<T> source,
            long destStride,
            long sourceStride,
            long blockSize,
            long blocks,
            int pe) {
        getBlocks("ibget", (View<T>) dest, (SymmetricArray<T>) source, destStride, sourceStride, blockSize, blocks, pe);
    }

    /** Checks a contiguous transfer, and returns whether it is a plain copy, which cannot be made any less blocking. */
    private boolean isCopy(String call, View<?> to, View<?> from, SymmetricArray<?> remote, long count, int pe) {
        MemorySegment peer = remote.peers[target(call, pe)];
        checkPair(call, to, from);
        to.checkRange(call, "dest", health, 0, count);
        from.checkRange(call, "source", health, 0, count);
        return peer != null;
    }

    @Override
    public final <T> void putNbi(Symmetric<T> dest, Span<T> source, long count, int pe) {
        SymmetricArray<T> to = (SymmetricArray<T>) dest;
        View<T> from = (View<T>) source;
        if (isCopy("putNbi", to, from, to, count, pe)) {
            put(dest, source, count, pe);
        } else {
            spml.putNbi(to.region, to.offset, from.memory, from.offset, count << to.shift, pe);
        }
    }

    @Override
    public final <T> void getNbi(Span<T> dest, Symmetric<T> source, long count, int pe) {
        View<T> to = (View<T>) dest;
        SymmetricArray<T> from = (SymmetricArray<T>) source;
        if (isCopy("getNbi", to, from, from, count, pe)) {
            get(dest, source, count, pe);
        } else {
            spml.getNbi(to.memory, to.offset, from.region, from.offset, count << to.shift, pe);
        }
    }

    @Override
    public final <T> void putSignal(
            Symmetric<T> dest,
            Span<T> source,
            long count,
            SymmetricLongs signals,
            long index,
            long value,
            SignalOp op,
            int pe) {
        SymmetricArray<T> to = (SymmetricArray<T>) dest;
        View<T> from = (View<T>) source;
        LongArray words = (LongArray) signals;
        boolean isCopy = isCopy("putSignal", to, from, to, count, pe);
        words.hostWords("putSignal", health, index);
        AtomicOp update = requireNonNull(op, "op") == SignalOp.SET ? AtomicOp.SWAP : AtomicOp.ADD;
        long signal = words.at(index);
        Operands.checkSignalApart(health, to, count, words, signal);
        MemorySegment peer = words.atomicPeers[members.worldPe(pe)];
        if (isCopy && peer != null) {
            put(dest, source, count, pe);
            Segments.atomic(
                    update, peer, signal, Long.BYTES, value, 0); // releases the data; pairs with the wait's acquire
        } else {
            spml.putSignal(
                    to.region,
                    to.offset,
                    from.memory,
                    from.offset,
                    count << to.shift,
                    update,
                    words.region,
                    signal,
                    value,
                    pe);
        }
    }

    @Override
    public final void peQuiet(int... pes) {
        checkOpen("peQuiet");
        for (int pe : pes) {
            target("peQuiet", pe);
        }
        if (pes.length > 0) {
            quiet();
        }
    }

    @Override
    public final void sessionStart(long totalOps) {
        checkOpen("sessionStart");
        if (totalOps < 0) {
            throw new IllegalArgumentException(
                    Errors.at("sessionStart", health) + "totalOps is " + totalOps + "; it cannot be negative");
        }
        // Stores to a mapped peer gain nothing from batching.
    }

    @Override
    public final void sessionStop() {
        checkOpen("sessionStop");
    }

    private void checkBlocks(
            String call, View<?> to, View<?> from, long destStride, long sourceStride, long blockSize, long blocks) {
        checkPair(call, to, from);
        to.checkStrided(call, "dest", health, destStride, blockSize, blocks);
        from.checkStrided(call, "source", health, sourceStride, blockSize, blocks);
    }

    private void putBlocks(
            String call,
            SymmetricArray<?> to,
            View<?> from,
            long destStride,
            long sourceStride,
            long blockSize,
            long blocks,
            int pe) {
        MemorySegment peer = to.peers[target(call, pe)];
        checkBlocks(call, to, from, destStride, sourceStride, blockSize, blocks);
        int shift = to.shift;
        if (peer != null && from.elements != null) {
            Segments.copyStrided(
                    peer,
                    to.offset,
                    destStride << shift,
                    from.elements,
                    0,
                    sourceStride << shift,
                    blockSize << shift,
                    blocks);
        } else {
            spml.putStrided(
                    to.region,
                    to.offset,
                    destStride << shift,
                    from.memory,
                    from.offset,
                    sourceStride << shift,
                    blockSize << shift,
                    blocks,
                    pe);
        }
    }

    private void getBlocks(
            String call,
            View<?> to,
            SymmetricArray<?> from,
            long destStride,
            long sourceStride,
            long blockSize,
            long blocks,
            int pe) {
        readAfresh();
        MemorySegment peer = from.peers[target(call, pe)];
        checkBlocks(call, to, from, destStride, sourceStride, blockSize, blocks);
        int shift = to.shift;
        if (peer != null && to.elements != null) {
            Segments.copyStrided(
                    to.elements,
                    0,
                    destStride << shift,
                    peer,
                    from.offset,
                    sourceStride << shift,
                    blockSize << shift,
                    blocks);
        } else {
            spml.getStrided(
                    to.memory,
                    to.offset,
                    destStride << shift,
                    from.region,
                    from.offset,
                    sourceStride << shift,
                    blockSize << shift,
                    blocks,
                    pe);
        }
    }

    @Override
    public final void fence() {
        checkOpen("fence");
        if (channels.isDirect()) {
            VarHandle.releaseFence(); // earlier stores before later ones; pairs with the acquire in a wait or test
        } else {
            channels.fence();
        }
    }

    @Override
    public final void quiet() {
        checkOpen("quiet");
        if (channels.isDirect()) {
            VarHandle.fullFence(); // complete means that no later load may pass the stores either
        } else {
            spml.quiet();
        }
    }
}
