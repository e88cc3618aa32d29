package org.oshmem.runtime.transport;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import org.oshmem.MemorySpace;
import org.oshmem.jvm.OutOfLine;
import org.oshmem.runtime.util.Members;
import org.oshmem.runtime.waiting.Activity;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;

/**
 * The {@link Spml} of a team. It translates member numbers to world PEs, and hands each operation to the transport for
 * that peer.
 */
public final class Router implements Spml {
    /** It notes the operations that signal. Whoever signals by a store to mapped memory must note that too. */
    public final Activity activity;

    private final ContextRoutes routes;
    private final Members members;

    public Router(ContextRoutes routes, Members members) {
        this(routes, members, routes.activity);
    }

    private Router(ContextRoutes routes, Members members, Activity activity) {
        this.routes = routes;
        this.activity = activity;
        this.members = members;
    }

    @Override
    public void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        if (bytes != 0) {
            int target = members.worldPe(pe);
            routes.route(dest, source, target).put(dest, destOffset, source, sourceOffset, bytes, target);
        }
    }

    @Override
    public void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        if (bytes != 0) {
            int target = members.worldPe(pe);
            routes.route(source, dest, target).get(dest, destOffset, source, sourceOffset, bytes, target);
        }
    }

    @Override
    public void putNbi(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        if (bytes != 0) {
            int target = members.worldPe(pe);
            routes.route(dest, source, target).putNbi(dest, destOffset, source, sourceOffset, bytes, target);
        }
    }

    @Override
    public void getNbi(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        if (bytes != 0) {
            int target = members.worldPe(pe);
            routes.route(source, dest, target).getNbi(dest, destOffset, source, sourceOffset, bytes, target);
        }
    }

    private static boolean isContiguous(long destStride, long sourceStride, long blockBytes, long blocks) {
        return blocks <= 1 || blockBytes == 0 || (destStride == blockBytes && sourceStride == blockBytes);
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
        if (isContiguous(destStride, sourceStride, blockBytes, blocks)) {
            put(dest, destOffset, source, sourceOffset, blockBytes * blocks, pe);
        } else {
            int target = members.worldPe(pe);
            routes.route(dest, source, target)
                    .putStrided(
                            dest,
                            destOffset,
                            destStride,
                            source,
                            sourceOffset,
                            sourceStride,
                            blockBytes,
                            blocks,
                            target);
        }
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
        if (isContiguous(destStride, sourceStride, blockBytes, blocks)) {
            get(dest, destOffset, source, sourceOffset, blockBytes * blocks, pe);
        } else {
            int target = members.worldPe(pe);
            routes.route(source, dest, target)
                    .getStrided(
                            dest,
                            destOffset,
                            destStride,
                            source,
                            sourceOffset,
                            sourceStride,
                            blockBytes,
                            blocks,
                            target);
        }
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
        int target = members.worldPe(pe);
        Spml atomics = routes.atomicRoute(signal, target);
        if (bytes != 0 && routes.route(dest, source, target) == atomics) {
            atomics.putSignal(dest, destOffset, source, sourceOffset, bytes, op, signal, signalOffset, value, target);
        } else {
            putAndComplete(dest, destOffset, source, sourceOffset, bytes, target);
            atomics.postAtomic(op, signal, signalOffset, Long.BYTES, value, target);
        }
        routes.noteAtomic(signal, target);
        activity.note();
    }

    @Override
    public void putSignalNbi(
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
        int target = members.worldPe(pe);
        Spml atomics = routes.atomicRoute(signal, target);
        if (bytes == 0 || routes.route(dest, source, target) == atomics) {
            atomics.putSignalNbi(
                    dest, destOffset, source, sourceOffset, bytes, op, signal, signalOffset, value, target);
            routes.noteAtomic(signal, target);
            activity.note();
        } else {
            putSignal(dest, destOffset, source, sourceOffset, bytes, op, signal, signalOffset, value, pe);
        }
    }

    /** For data whose signal takes another transport, which cannot order the two. */
    private void putAndComplete(
            Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int target) {
        if (bytes != 0) {
            Spml route = routes.route(dest, source, target);
            route.put(dest, destOffset, source, sourceOffset, bytes, target);
            route.quiet();
        }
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
        int target = members.worldPe(pe);
        MemorySegment peer = ((SymmetricRegion) dest).peers[target];
        if (peer != null && source.space() == MemorySpace.HOST) {
            Segments.copy(peer, destOffset, source.segment(), sourceOffset, bytes);
            // Release publishes the data; pairs with the acquire of the flag in the receiver's wait.
            Segments.setRelease(peer, flagOffset, flag);
            activity.note();
        } else {
            routes.notePost(target);
            routes.route(dest, source, target)
                    .post(dest, destOffset, source, sourceOffset, bytes, flagOffset, flag, target);
        }
    }

    public SpaceTransports hostTransports() {
        return routes.hostTransports();
    }

    /** The same operations, for the stall detector: they end no wait of the program's. */
    public Router unnoted() {
        return new Router(routes, members, new Activity());
    }

    @Override
    public void peek(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        int target = members.worldPe(pe);
        routes.route(source, target).peek(dest, destOffset, source, sourceOffset, bytes, target);
    }

    @Override
    public long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe) {
        int target = members.worldPe(pe);
        return routes.atomicRoute(dest, target).fetchAtomic(op, dest, offset, width, operand, expected, target);
    }

    @Override
    public void fetchAtomicNbi(
            Memory result,
            long resultOffset,
            AtomicOp op,
            Region dest,
            long offset,
            int width,
            long operand,
            long expected,
            int pe) {
        int target = members.worldPe(pe);
        routes.atomicRoute(dest, target)
                .fetchAtomicNbi(result, resultOffset, op, dest, offset, width, operand, expected, target);
        routes.noteAtomic(dest, target);
    }

    @Override
    public void postAtomic(AtomicOp op, Region dest, long offset, int width, long operand, int pe) {
        int target = members.worldPe(pe);
        routes.atomicRoute(dest, target).postAtomic(op, dest, offset, width, operand, target);
        activity.note();
        routes.noteAtomic(dest, target);
    }

    @Override
    public void fence() {
        routes.fence();
    }

    @Override
    public void quiet() {
        routes.quiet();
    }

    @Override
    public int progress() {
        return routes.progress();
    }

    @Override
    @OutOfLine
    public @Nullable MemorySegment mapped(Region region, int pe) {
        return ((SymmetricRegion) region).peers[members.worldPe(pe)];
    }

    @Override
    public long mappedAddress(Region region, int pe) {
        int target = members.worldPe(pe);
        return routes.route(region, target).mappedAddress(region, target);
    }
}
