package org.oshmem.runtime.transport;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.function.IntFunction;
import org.oshmem.MemorySpace;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Settings;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Job;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Segments;
import org.oshmem.spi.Spml;
import org.oshmem.spi.SpmlComponent;
import org.oshmem.spi.Transport;

/**
 * The simplest transport between PEs that are threads. Unless it is {@code mapped}, it hides the peers' memory, so that
 * the runtime takes the paths that it would take over a network.
 */
public class ThreadTransport implements Transport, Spml {
    private final int myPe;
    private final boolean mapped;

    public ThreadTransport(int myPe, boolean mapped) {
        this.myPe = myPe;
        this.mapped = mapped;
    }

    /** A component that offers the transport which {@code make} returns for a PE. */
    public static SpmlComponent component(String name, int priority, IntFunction<Transport> make) {
        return new SpmlComponent() {
            @Override
            public String name() {
                return name;
            }

            @Override
            public Offer<Transport> query(Job job, MemorySpace space, Settings settings) {
                return Offer.of(priority, () -> make.apply(job.myPe()));
            }
        };
    }

    private static MemorySegment memoryOf(Region region, int pe) {
        return region.backingOf(pe).segment();
    }

    @Override
    public boolean reaches(int pe) {
        return true;
    }

    @Override
    public byte[] export(Region region) {
        return new byte[0];
    }

    @Override
    public void attach(Region region, int pe, byte[] handle) {}

    @Override
    public void detach(Region region) {}

    @Override
    public Spml openContext() {
        return this;
    }

    @Override
    public MemorySegment mapped(Region region, int pe) {
        return mapped || pe == myPe ? memoryOf(region, pe) : null;
    }

    @Override
    public void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        MemorySegment.copy(source.segment(), sourceOffset, memoryOf(dest, pe), destOffset, bytes);
    }

    @Override
    public void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        Segments.copy(dest.segment(), destOffset, memoryOf(source, pe), sourceOffset, bytes);
    }

    @Override
    public long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe) {
        return Segments.atomic(op, memoryOf(dest, pe), offset, width, operand, expected);
    }

    @Override
    public void fence() {
        quiet();
    }

    @Override
    public void quiet() {
        VarHandle.fullFence();
    }

    @Override
    public void close() {}
}
