package org.oshmem.spml.cuda.driver;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Where a PE runs: in which process, and on which GPU.
 *
 * @param pciAddress the GPU's, by which NVML finds it even if CUDA hides it from the process that asks
 * @param usesMps whether the process is a client of MPS, which runs its clients' kernels side by side
 */
public record Seat(UUID process, UUID gpu, String pciAddress, boolean usesMps) {
    public static final int MAX_BYTES = 34 + Gpus.PCI_ADDRESS_BYTES;

    /** A process id alone will not do, since containers on one host repeat them. */
    static final UUID THIS_PROCESS =
            new UUID(ProcessHandle.current().pid(), ThreadLocalRandom.current().nextLong());

    public ByteBuffer writeTo(ByteBuffer out) {
        return out.putLong(process.getMostSignificantBits())
                .putLong(process.getLeastSignificantBits())
                .putLong(gpu.getMostSignificantBits())
                .putLong(gpu.getLeastSignificantBits())
                .put((byte) (usesMps ? 1 : 0))
                .put((byte) pciAddress.length())
                .put(pciAddress.getBytes(US_ASCII));
    }

    public static Seat readFrom(ByteBuffer in) {
        UUID process = new UUID(in.getLong(), in.getLong());
        UUID gpu = new UUID(in.getLong(), in.getLong());
        boolean usesMps = in.get() != 0;
        byte[] pciAddress = new byte[in.get()];
        in.get(pciAddress);
        return new Seat(process, gpu, new String(pciAddress, US_ASCII), usesMps);
    }

    public boolean sharesProcessWith(Seat other) {
        return process.equals(other.process);
    }

    public boolean sharesGpuWith(Seat other) {
        return gpu.equals(other.gpu);
    }

    /** Whether the kernels of both run on one GPU at the same time, and not in turns. */
    boolean runsBeside(Seat other) {
        return sharesGpuWith(other) && (sharesProcessWith(other) || (usesMps && other.usesMps));
    }
}
