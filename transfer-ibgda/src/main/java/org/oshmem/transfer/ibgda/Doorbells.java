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

/** Gives kernels a doorbell for each PE. Where the NIC's own cannot be mapped, it is a word that a thread passes on. */
final class Doorbells {
    private static final long AWAKE_NANOS = 1_000_000;
    private static final long NAP_NANOS = 100_000;

    private final TransferContext context;
    private final MemorySegment standIns;
    private final Map<Integer, Pointer> unmapped = new HashMap<>();
    private boolean closed;

    Doorbells(TransferContext context) {
        this.context = context;
        this.standIns = context.gpu().pinned((long) context.job().nPes() * Long.BYTES);
    }

    /** Returns what kernels write in place of that register. */
    long forKernels(int pe, long register) {
        try {
            return context.gpu().map(register, Long.BYTES, true);
        } catch (ShmemException _) {
            unmapped.put(pe, new Pointer(register)); // without root, the driver needs PeerMappingOverride
            return standIns.address() + (long) pe * Long.BYTES;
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
                    long value = Segments.getAcquire(
                            standIns, (long) pes[i] * Long.BYTES); // pairs with the fence in SendQueue::ring
                    if (value != rung[i]) {
                        rung[i] = value;
                        registers[i].setLong(0, value);
                        VarHandle.fullFence(); // the page may combine writes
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
