package org.oshmem.itests.model;

import static org.assertj.core.api.Assertions.assertThat;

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

    /** Each PE in turn sets the next one's signal to a value that meets the condition only if it is unsigned. */
    public static void passUnsignedSignals(Shmem shmem) {
        record Wait(long signal, Cmp cmp, long value) {}
        List<Wait> waits = List.of(
                new Wait(-1, Cmp.GT, 5),
                new Wait(Long.MIN_VALUE, Cmp.GE, 0b1011_0101),
                new Wait(-2, Cmp.GE, Long.MAX_VALUE),
                new Wait(5, Cmp.LT, -1),
                new Wait(Long.MAX_VALUE, Cmp.LE, Long.MIN_VALUE));
        SymmetricLongs signals = shmem.device().mallocLongs(1),
                seen = shmem.device().mallocLongs(1);
        try (DeviceStream stream = shmem.device().createStream()) {
            for (Wait wait : waits) {
                signals.fill(wait.value < 0 ? -1 : 0); // does not meet the condition
                shmem.barrierAll();
                if (shmem.myPe() == 0) {
                    stream.signal(signals, 0, wait.signal, SignalOp.SET, 1);
                }
                stream.signalWaitUntil(signals, 0, wait.cmp, wait.value);
                stream.copy(seen, signals, 1);
                if (shmem.myPe() != 0) {
                    stream.signal(signals, 0, wait.signal, SignalOp.SET, (shmem.myPe() + 1) % shmem.nPes());
                }
                stream.synchronize();
                assertThat(seen.get(0)).as("%s", wait).isEqualTo(wait.signal);
                shmem.barrierAll();
            }
        }
    }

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
