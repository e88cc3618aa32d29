package org.oshmem.runtime.monitor;

import org.oshmem.MemorySpace;
import org.oshmem.runtime.util.Members;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Event;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;

/**
 * Times a context's operations and reports them to the monitors. When there are monitors, arrays hide their mappings,
 * so no operation takes a fast path around this class.
 */
public final class MonitoredSpml implements Spml {
    private final Spml router;
    private final Members members;
    private final Monitors monitors;

    public MonitoredSpml(Spml router, Members members, Monitors monitors) {
        this.router = router;
        this.members = members;
        this.monitors = monitors;
    }

    private void report(String name, long start, int pe, long bytes, Region remote) {
        monitors.report(name, start, members.worldPe(pe), bytes, remote.space());
    }

    @Override
    public void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        long start = System.nanoTime();
        router.put(dest, destOffset, source, sourceOffset, bytes, pe);
        report("put", start, pe, bytes, dest);
    }

    @Override
    public void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        long start = System.nanoTime();
        router.get(dest, destOffset, source, sourceOffset, bytes, pe);
        report("get", start, pe, bytes, source);
    }

    @Override
    public void putNbi(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        long start = System.nanoTime();
        router.putNbi(dest, destOffset, source, sourceOffset, bytes, pe);
        report("put", start, pe, bytes, dest);
    }

    @Override
    public void getNbi(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        long start = System.nanoTime();
        router.getNbi(dest, destOffset, source, sourceOffset, bytes, pe);
        report("get", start, pe, bytes, source);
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
        long start = System.nanoTime();
        router.putStrided(dest, destOffset, destStride, source, sourceOffset, sourceStride, blockBytes, blocks, pe);
        report("put", start, pe, blockBytes * blocks, dest);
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
        long start = System.nanoTime();
        router.getStrided(dest, destOffset, destStride, source, sourceOffset, sourceStride, blockBytes, blocks, pe);
        report("get", start, pe, blockBytes * blocks, source);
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
        long start = System.nanoTime();
        router.putSignal(dest, destOffset, source, sourceOffset, bytes, op, signal, signalOffset, value, pe);
        report("put", start, pe, bytes, dest);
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
        long start = System.nanoTime();
        router.putSignalNbi(dest, destOffset, source, sourceOffset, bytes, op, signal, signalOffset, value, pe);
        report("put", start, pe, bytes, dest);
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
        long start = System.nanoTime();
        router.fetchAtomicNbi(result, resultOffset, op, dest, offset, width, operand, expected, pe);
        report("atomic", start, pe, width, dest);
    }

    @Override
    public long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe) {
        long start = System.nanoTime();
        long old = router.fetchAtomic(op, dest, offset, width, operand, expected, pe);
        report("atomic", start, pe, width, dest);
        return old;
    }

    @Override
    public void postAtomic(AtomicOp op, Region dest, long offset, int width, long operand, int pe) {
        long start = System.nanoTime();
        router.postAtomic(op, dest, offset, width, operand, pe);
        report("atomic", start, pe, width, dest);
    }

    @Override
    public void fence() {
        router.fence();
    }

    @Override
    public void quiet() {
        long start = System.nanoTime();
        router.quiet();
        monitors.report("quiet", start, Event.NO_PEER, 0, MemorySpace.HOST);
    }
}
