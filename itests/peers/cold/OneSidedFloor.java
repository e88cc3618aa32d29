import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import org.oshmem.Shmem;

/** OneSided.java's pattern with the least code and no checks. */
public class OneSidedFloor {
    static final VarHandle WORD = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
    static final int FLAGS = Boxes.DATA, COUNTERS = 256, LOCK = 384, GUARDED = 512, INBOX = 1024, PAGE = 2048;

    public static void main(String[] args) {
        long steps = Long.parseLong(args[0]);
        Shmem.run(shmem -> {
            Boxes.open(shmem, PAGE + 4096);
            int me = Boxes.me, n = Boxes.n, right = (me + 1) % n, left = (me + n - 1) % n;
            ByteBuffer own = Boxes.of[me], onRight = Boxes.of[right], onLeft = Boxes.of[left], first = Boxes.of[0];
            DoubleBuffer inbox = onRight.asDoubleBuffer();
            IntBuffer pageInbox = onLeft.asIntBuffer();
            double[] out = new double[64], back = new double[64];
            int[] page = new int[1024];
            shmem.barrierAll();
            Stopwatch watch = new Stopwatch(me, n, steps);
            for (long step = 1; step <= steps; step++) {
                out[63] = step + me;
                inbox.put(INBOX / 8, out);
                Boxes.publish(right, FLAGS, step);
                Boxes.await(me, FLAGS, step);
                boolean isRight = own.getDouble(INBOX + 63 * 8) == step + left;

                page[1023] = (int) step;
                pageInbox.put(PAGE / 4, page);
                Boxes.publish(left, FLAGS + 8, step);
                Boxes.await(me, FLAGS + 8, step);
                isRight &= own.getInt(PAGE + 1023 * 4) == (int) step;

                isRight &= add(onRight, COUNTERS, 1) == step - 1;
                isRight &= swaps(onRight, COUNTERS + 8, step - 1, step);
                add(onLeft, COUNTERS + 16, 2);

                if ((step + me) % n < 2) {
                    for (int spins = 0; !swaps(first, LOCK, 0, 1); spins++) Boxes.pause(spins);
                    first.putLong(GUARDED, first.getLong(GUARDED) + 1);
                    Boxes.publish(0, LOCK, 0);
                }
                Boxes.meet();

                inbox.get(INBOX / 8, back);
                isRight &= back[63] == step + me
                        && first.getLong(GUARDED) == 2 * step
                        && own.getLong(COUNTERS + 16) == 2 * step;
                if (!isRight) throw new AssertionError("wrong data in step " + step);
                Boxes.meet();
                if (watch.pausesAfter(step)) {
                    Boxes.meet();
                    watch.resume();
                }
            }
        });
    }

    static long add(ByteBuffer box, int at, long value) {
        return (long) WORD.getAndAdd(box, at, value);
    }

    static boolean swaps(ByteBuffer box, int at, long expected, long value) {
        return WORD.compareAndSet(box, at, expected, value);
    }
}
