package org.oshmem.itests.model;

import java.util.List;
import org.oshmem.Cmp;
import org.oshmem.Shmem;
import org.oshmem.SignalOp;
import org.oshmem.SymmetricBytes;
import org.oshmem.SymmetricLongs;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceStream;
import org.oshmem.testkit.model.Bytes;

/** Passes data round a ring of PEs with the operations of a stream. */
public final class StreamRing {
    private StreamRing() {}

    /** In each lap every PE passes its data to the next, with other operations than in the lap before. */
    public static void passRoundARing(Shmem shmem) {
        Device gpu = shmem.device();
        int me = shmem.myPe(), n = shmem.nPes(), next = (me + 1) % n, lap = 0;
        SymmetricBytes held = gpu.mallocBytes(70_001),
                box = gpu.mallocBytes(70_002).slice(1, 70_001);
        SymmetricLongs signals = gpu.mallocLongs(2);
        try (DeviceStream stream = gpu.createStream()) {
            for (int bytes : new int[] {0, 5, 70_001}) {
                Bytes.write(held, Bytes.random(bytes, me, bytes));
                shmem.barrierAll();
                for (Cmp cmp : List.of(Cmp.EQ, Cmp.GE_UNSIGNED, Cmp.GT)) {
                    lap++;
                    if (cmp == Cmp.EQ) {
                        stream.putSignal(box, held, bytes, signals, 1, lap, SignalOp.SET, next);
                    } else {
                        stream.put(box, gpu.wrapBytes(held.deviceAddress(), bytes), bytes, next);
                        stream.signal(signals, 1, 1, SignalOp.ADD, next);
                    }
                    stream.signalWaitUntil(signals, 1, cmp, cmp == Cmp.GT ? lap - 1 : lap);
                    stream.copy(held, box, bytes);
                    shmem.world().on(stream).barrier();
                }
                stream.get(box, held, bytes, next);
                stream.synchronize();
                Bytes.expect(
                        Bytes.read(box.slice(0, bytes)),
                        Bytes.random(bytes, Math.floorMod(me - 2, n), bytes),
                        bytes + " bytes");
                shmem.barrierAll();
            }
        }
    }
}
