package org.oshmem.runtime.access;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.runtime.health.Errors;
import org.oshmem.runtime.health.Health;
import org.oshmem.runtime.memory.AbstractSpan;
import org.oshmem.runtime.memory.LongArray;
import org.oshmem.runtime.memory.SymmetricArray;
import org.oshmem.runtime.monitor.MonitoredSpml;
import org.oshmem.runtime.monitor.Monitors;
import org.oshmem.runtime.transport.ContextRoutes;
import org.oshmem.runtime.transport.Router;
import org.oshmem.runtime.util.ElementBits;
import org.oshmem.runtime.util.Members;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/**
 * The slow paths of a context's operations: they name what is wrong with a call's arguments, or hand the call to the
 * transport for its peer. {@link RuntimeContext} comes here whenever a call is not just a load, a store or a copy.
 */
public final class ContextCore {
    /** Holds one value while a transport moves it. */
    private static final ThreadLocal<Memory> WORD =
            ThreadLocal.withInitial(() -> Memory.of(MemorySegment.ofArray(new long[1])));

    public final Health health;
    public final ContextRoutes routes;
    public final Members members;
    private final CompletionGuard guard;
    private final Spml spml;
    private boolean isClosed;

    public ContextCore(
            Health health, CompletionGuard guard, ContextRoutes routes, Members members, @Nullable Monitors monitors) {
        this.health = health;
        this.guard = guard;
        this.routes = routes;
        this.members = members;
        Router router = new Router(routes, members);
        this.spml = monitors == null ? router : new MonitoredSpml(router, members, monitors);
    }

    public boolean isClosed() {
        return isClosed;
    }

    void markClosed() {
        isClosed = true;
    }

    public void checkOpen(String call) {
        health.check(call);
        if (isClosed) {
            throw new IllegalStateException(Errors.at(call, health) + "the context is closed");
        }
    }

    /** Checks that the context is usable and has such a PE, and that the PE may be accessed. Returns its world number. */
    @OutOfLine
    public int target(String call, int pe) {
        if (pe < 0 || pe >= members.size() || isClosed) {
            checkOpen(call);
            throw Errors.badPe(call, health, "the target PE", pe, members.size());
        }
        int worldPe = members.worldPe(pe);
        guard.checkAccess(call, worldPe);
        return worldPe;
    }

    private void checkPair(String call, AbstractSpan<?> dest, AbstractSpan<?> source) {
        dest.checkUsable(call, "dest", health);
        source.checkUsable(call, "source", health);
        dest.checkSameType(call, health, source);
        dest.checkWritable(call, health);
    }

    private void checkTransfer(
            String call, AbstractSpan<?> dest, long destIndex, AbstractSpan<?> source, long sourceIndex, long count) {
        checkPair(call, dest, source);
        dest.checkRange(call, "dest", health, destIndex, count);
        source.checkRange(call, "source", health, sourceIndex, count);
    }

    // The operations below take a PE that has passed target(), by its number in the context's team.

    public void put(SymmetricArray<?> to, long toIndex, AbstractSpan<?> from, long fromIndex, long count, int pe) {
        checkTransfer("put", to, toIndex, from, fromIndex, count);
        spml.put(to.region, to.at(toIndex), from.memory, from.at(fromIndex), count << to.shift, pe);
    }

    public void get(AbstractSpan<?> to, long toIndex, SymmetricArray<?> from, long fromIndex, long count, int pe) {
        checkTransfer("get", to, toIndex, from, fromIndex, count);
        spml.get(to.memory, to.at(toIndex), from.region, from.at(fromIndex), count << to.shift, pe);
    }

    void putNbi(SymmetricArray<?> to, AbstractSpan<?> from, long count, int pe) {
        checkTransfer("putNbi", to, 0, from, 0, count);
        spml.putNbi(to.region, to.offset, from.memory, from.offset, count << to.shift, pe);
    }

    void getNbi(AbstractSpan<?> to, SymmetricArray<?> from, long count, int pe) {
        checkTransfer("getNbi", to, 0, from, 0, count);
        spml.getNbi(to.memory, to.offset, from.region, from.offset, count << to.shift, pe);
    }

    void checkPutSignal(SymmetricArray<?> to, AbstractSpan<?> from, long count) {
        checkTransfer("putSignal", to, 0, from, 0, count);
    }

    /** Its arguments have been checked. {@code signal} is the word's offset in its region. */
    void putSignal(
            SymmetricArray<?> to,
            AbstractSpan<?> from,
            long count,
            AtomicOp update,
            LongArray words,
            long signal,
            long value,
            int pe,
            boolean isBlocking) {
        long bytes = count << to.shift;
        if (isBlocking) {
            spml.putSignal(
                    to.region, to.offset, from.memory, from.offset, bytes, update, words.region, signal, value, pe);
        } else {
            spml.putSignalNbi(
                    to.region, to.offset, from.memory, from.offset, bytes, update, words.region, signal, value, pe);
        }
    }

    /** The element has been checked. */
    void putBits(SymmetricArray<?> array, long index, long bits, int pe) {
        Memory word = WORD.get();
        ElementBits.write(word.segment(), 0, array.type.bytes(), bits);
        spml.put(array.region, array.at(index), word, 0, array.type.bytes(), pe);
    }

    /** The element has been checked. */
    public long getBits(SymmetricArray<?> array, long index, int pe) {
        Memory word = WORD.get();
        spml.get(word, 0, array.region, array.at(index), array.type.bytes(), pe);
        return ElementBits.read(word.segment(), 0, array.type.bytes());
    }

    /** The element, at {@code offset} in its region, has been checked. Without {@code fetches} the result is 0. */
    long atomic(
            String call,
            AtomicOp op,
            SymmetricArray<?> array,
            long offset,
            long operand,
            long expected,
            int pe,
            boolean fetches) {
        if (!array.isOnHost) {
            throw Errors.notOnHost(call, health);
        }
        if (fetches) {
            return spml.fetchAtomic(op, array.region, offset, array.type.bytes(), operand, expected, pe);
        }
        spml.postAtomic(op, array.region, offset, array.type.bytes(), operand, pe);
        return 0;
    }

    /** The element and {@code result} have been checked. */
    void atomicNbi(
            String call,
            AbstractSpan<?> result,
            AtomicOp op,
            SymmetricArray<?> array,
            long index,
            long operand,
            long expected,
            int pe) {
        if (!array.isOnHost) {
            throw Errors.notOnHost(call, health);
        }
        spml.fetchAtomicNbi(
                result.memory,
                result.offset,
                op,
                array.region,
                array.at(index),
                array.type.bytes(),
                operand,
                expected,
                pe);
    }

    // Strided transfers have no fast path, so these two take any PE, and copy to a mapped one themselves.

    void putBlocks(
            String call,
            SymmetricArray<?> to,
            AbstractSpan<?> from,
            long destStride,
            long sourceStride,
            long blockSize,
            long blocks,
            int pe) {
        int worldPe = target(call, pe);
        checkBlocks(call, to, from, destStride, sourceStride, blockSize, blocks);
        MemorySegment peer = to.peers[worldPe];
        int shift = to.shift;
        if (peer != null && from.isOnHost) {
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

    void getBlocks(
            String call,
            AbstractSpan<?> to,
            SymmetricArray<?> from,
            long destStride,
            long sourceStride,
            long blockSize,
            long blocks,
            int pe) {
        int worldPe = target(call, pe);
        checkBlocks(call, to, from, destStride, sourceStride, blockSize, blocks);
        MemorySegment peer = from.peers[worldPe];
        int shift = to.shift;
        if (peer != null && to.isOnHost) {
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

    private void checkBlocks(
            String call,
            AbstractSpan<?> to,
            AbstractSpan<?> from,
            long destStride,
            long sourceStride,
            long blockSize,
            long blocks) {
        checkPair(call, to, from);
        to.checkStrided(call, "dest", health, destStride, blockSize, blocks);
        from.checkStrided(call, "source", health, sourceStride, blockSize, blocks);
    }

    void fence() {
        checkOpen("fence");
        if (routes.isDirect()) {
            VarHandle.releaseFence(); // earlier stores before later ones; pairs with the acquire in a wait or test
        } else {
            routes.fence();
        }
    }

    public void quiet() {
        checkOpen("quiet");
        if (routes.isDirect()) {
            VarHandle.fullFence(); // complete means that no later load may pass the stores either
        } else {
            spml.quiet();
        }
    }

    /**
     * {@link #quiet} for a barrier, which has made its own check. Stores to mapped peers need no fence here: the release
     * of the barrier's flag publishes them, and pairs with each member's acquire of it.
     */
    public void quietBeforeBarrier() {
        if (!routes.isDirect()) {
            spml.quiet();
        }
    }
}
