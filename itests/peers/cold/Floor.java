import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import org.oshmem.Shmem;
import org.oshmem.SymmetricLongs;

/** Solver.java's pattern with the least code and no checks: about what a cold JVM costs at best. For up to 256 PEs. */
public class Floor {
    static LongBuffer[] boxes;
    static int me, n;
    static long epoch;

    static int nextTurn() {
        return (int) (++epoch & 3) * 512;
    }

    static void publish(int turn) {
        VarHandle.releaseFence(); // pairs with the acquire in await
        boxes[me].put(turn, epoch);
    }

    static void await(int pe, int turn) {
        for (int spins = 0; boxes[pe].get(turn) < epoch; spins++) {
            VarHandle.acquireFence(); // keeps the load in the loop
            if (spins < 2000) Thread.onSpinWait();
            else Thread.yield();
        }
        VarHandle.acquireFence();
    }

    static void halo(long[] out, long[] fromLeft, long[] fromRight, int left, int right) {
        int turn = nextTurn();
        for (int i = 0; i < out.length; i++) boxes[me].put(turn + 8 + i, out[i]);
        publish(turn);
        await(left, turn);
        for (int i = 0; i < out.length; i++) fromLeft[i] = boxes[left].get(turn + 8 + i);
        await(right, turn);
        for (int i = 0; i < out.length; i++) fromRight[i] = boxes[right].get(turn + 8 + i);
    }

    /** The sum or the largest of every PE's value; with {@code forEach}, each PE reads a word of its own. */
    static long combine(long value, boolean sums, boolean forEach) {
        int turn = nextTurn();
        for (int pe = 0; pe < (forEach ? n : 1); pe++) boxes[me].put(turn + 1 + pe, value);
        publish(turn);
        long result = 0;
        for (int pe = 0; pe < n; pe++) {
            await(pe, turn);
            long theirs = boxes[pe].get(turn + 1 + (forEach ? me : 0));
            result = sums ? result + theirs : Math.max(result, theirs);
        }
        return result;
    }

    public static void main(String[] args) {
        long steps = Long.parseLong(args[0]);
        Shmem.run(shmem -> {
            me = shmem.myPe();
            n = shmem.nPes();
            int right = (me + 1) % n, left = (me + n - 1) % n;
            SymmetricLongs box = shmem.mallocLongs(2048);
            boxes = new LongBuffer[n];
            for (int pe = 0; pe < n; pe++) {
                boxes[pe] = shmem.ptr(box, pe)
                        .orElseThrow()
                        .asByteBuffer()
                        .order(ByteOrder.nativeOrder())
                        .asLongBuffer();
            }
            long[] out = new long[64], fromLeft = new long[64], fromRight = new long[64];
            shmem.barrierAll();
            long start = System.nanoTime();
            for (long step = 1, next = 1; step <= steps; step++) {
                out[0] = step + me;
                halo(out, fromLeft, fromRight, left, right);
                if (combine(step, true, false) != step * n
                        || combine(step, false, false) != step
                        || combine(me == 0 ? step : -1, false, false) != step
                        || combine(step, false, true) != step
                        || fromLeft[0] != step + left) throw new AssertionError("wrong data in step " + step);
                if (step == next || step == steps) {
                    next *= 10;
                    long pause = System.nanoTime();
                    if (me == 0)
                        IO.println(new StringBuilder("solver,")
                                .append(step)
                                .append(',')
                                .append(n)
                                .append(',')
                                .append(pause - start));
                    combine(0, true, false);
                    start += System.nanoTime() - pause;
                }
            }
        });
    }
}
