package org.oshmem.transfer.ibgda;

import com.sun.jna.Pointer;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.oshmem.ShmemException;
import org.oshmem.spi.Segments;
import org.oshmem.spi.TransferContext;

/**
 * Gives kernels a doorbell for each PE's send queue. Where the NIC's doorbell register cannot be mapped into the GPU,
 * kernels write a word of pinned memory instead, and a thread copies each new value to the register.
 */
final class Doorbells {
    private static final long AWAKE_NANOS = 1_000_000;
    private static final long NAP_NANOS = 100_000;

    private final TransferContext context;
    private final MemorySegment relayWords;
    private final Map<Integer, Pointer> unmapped = new HashMap<>();
    private boolean closed;

    Doorbells(TransferContext context) {
        this.context = context;
        this.relayWords = context.gpu().pinned((long) context.job().nPes() * Long.BYTES);
    }

    /** Returns the address that kernels write to ring that register. */
    long forKernels(int pe, long register) {
        try {
            return context.gpu().map(register, Long.BYTES, true);
        } catch (ShmemException _) {
            // Without root, mapping a register needs the driver's option PeerMappingOverride.
            unmapped.put(pe, new Pointer(register));
            return relayWords.address() + (long) pe * Long.BYTES;
        }
    }

    void start() {
        if (!unmapped.isEmpty()) {
            context.startThread("oshmem-doorbells-" + context.job().myPe(), this::run);
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // yielding is for speed; nothing relies on it
    private void run() {
        int[] pes = unmapped.keySet().stream().mapToInt(Integer::intValue).toArray();
        Pointer[] registers = unmapped.values().toArray(Pointer[]::new);
        long[] rung = new long[pes.length];
        for (long rangAt = System.nanoTime(); ; ) {
            synchronized (this) {
                if (closed) {
                    return;
                }
                for (int i = 0; i < pes.length; i++) {
                    // The acquire pairs with the fence in SendQueue::ring.
                    long value = Segments.getAcquire(relayWords, (long) pes[i] * Long.BYTES);
                    if (value != rung[i]) {
                        rung[i] = value;
                        registers[i].setLong(0, value);
                        VarHandle.fullFence(); // the page may be write-combining, so flush the store
                        rangAt = System.nanoTime();
                    }
                }
            }
            if (System.nanoTime() - rangAt > AWAKE_NANOS) {
                LockSupport.parkNanos(NAP_NANOS);
            } else {
                Thread.yield();
            }
        }
    }

    /** After this no register is written. */
    synchronized void close() {
        closed = true;
    }
}
