import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import org.oshmem.Shmem;

/** Collectives.java's pattern with the least code and no checks. Each collective has its own place in a PE's box. */
public class CollectivesFloor {
    static final int SUM = Boxes.DATA,
            PAIR = 192,
            SHARE = 256,
            VALUES = 1024,
            LARGEST = VALUES + 4096,
            PAGE = LARGEST + 4096;

    static ByteBuffer[] boxes;
    static FloatBuffer[] floats;
    static int me, n;
    static final float[] theirs = new float[1024];

    static int sum(int value) {
        boxes[me].putInt(SUM, value);
        Boxes.meet();
        int sum = 0;
        for (int pe = 0; pe < n; pe++) sum += boxes[pe].getInt(SUM);
        return sum;
    }

    /** Each PE reduces one part, and then all gather the parts. */
    static void max(float[] largest, float[] values) {
        floats[me].put(VALUES / 4, values);
        Boxes.meet();
        int from = 1024 * me / n, count = 1024 * (me + 1) / n - from;
        floats[0].get(VALUES / 4 + from, largest, 0, count);
        for (int pe = 1; pe < n; pe++) {
            floats[pe].get(VALUES / 4 + from, theirs, 0, count);
            raise(largest, count);
        }
        floats[me].put(LARGEST / 4, largest, 0, count);
        Boxes.meet();
        for (int pe = 0; pe < n; pe++)
            floats[pe].get(LARGEST / 4, largest, 1024 * pe / n, 1024 * (pe + 1) / n - 1024 * pe / n);
    }

    static void raise(float[] largest, int count) {
        for (int i = 0; i < count; i++) largest[i] = Math.max(largest[i], theirs[i]);
    }

    static void collect(int[] pairs, int first, int second) {
        boxes[me].putInt(PAIR, first).putInt(PAIR + 4, second);
        Boxes.meet();
        for (int i = 0; i < 2 * n; i++) pairs[i] = boxes[i / 2].getInt(PAIR + i % 2 * 4);
    }

    static long scan(long value) {
        boxes[me].putLong(SHARE, value);
        Boxes.meet();
        long sum = 0;
        for (int pe = 0; pe <= me; pe++) sum += boxes[pe].getLong(SHARE);
        return sum;
    }

    static void broadcast(byte[] page, int root) {
        if (me == root) boxes[me].put(PAGE, page);
        Boxes.meet();
        if (me != root) boxes[root].get(PAGE, page);
    }

    public static void main(String[] args) {
        long steps = Long.parseLong(args[0]);
        Shmem.run(shmem -> {
            Boxes.open(shmem, PAGE + 4096);
            boxes = Boxes.of;
            me = Boxes.me;
            n = Boxes.n;
            floats = new FloatBuffer[n];
            for (int pe = 0; pe < n; pe++) floats[pe] = boxes[pe].asFloatBuffer();
            int left = (me + n - 1) % n;
            int[] pairs = new int[2 * n];
            float[] values = new float[1024], largest = new float[1024];
            byte[] page = new byte[4096];
            shmem.barrierAll();
            Stopwatch watch = new Stopwatch(me, n, steps);
            for (long step = 1; step <= steps; step++) {
                int small = (int) (step % 1000), root = (int) (step % n), sum = sum(small);
                values[1023] = small + me;
                max(largest, values);
                collect(pairs, small, small + me);
                long upToMe = scan(step);
                if (me == root) page[4095] = (byte) step;
                broadcast(page, root);
                if (sum != small * n
                        || largest[1023] != small + n - 1
                        || pairs[2 * left + 1] != small + left
                        || upToMe != step * (me + 1)
                        || page[4095] != (byte) step) throw new AssertionError("wrong data in step " + step);
                if (watch.pausesAfter(step)) {
                    Boxes.meet();
                    watch.resume();
                }
            }
        });
    }
}
