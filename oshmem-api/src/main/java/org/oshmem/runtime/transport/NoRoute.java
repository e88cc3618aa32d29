package org.oshmem.runtime.transport;

import org.oshmem.ShmemException;
import org.oshmem.spi.AtomicOp;
import org.oshmem.spi.Memory;
import org.oshmem.spi.Region;
import org.oshmem.spi.Spml;
import org.oshmem.spi.Transport;

/**
 * A placeholder transport for the GPUs that no real transport reaches. Kernels can still reach them through a transfer
 * component, so the device opens, and only calls from the host fail.
 */
record NoRoute(String reason) implements Transport, Spml {
    private ShmemException unreachable(int pe) {
        return new ShmemException("only kernels can reach the GPU memory of PE " + pe + ": " + reason);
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
    public void put(Region dest, long destOffset, Memory source, long sourceOffset, long bytes, int pe) {
        throw unreachable(pe);
    }

    @Override
    public void get(Memory dest, long destOffset, Region source, long sourceOffset, long bytes, int pe) {
        throw unreachable(pe);
    }

    @Override
    public long fetchAtomic(AtomicOp op, Region dest, long offset, int width, long operand, long expected, int pe) {
        throw unreachable(pe);
    }

    @Override
    public void fence() {}

    @Override
    public void quiet() {}

    @Override
    public void close() {}
}
