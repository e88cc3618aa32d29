import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.oshmem.Shmem;
import org.oshmem.SymmetricBytes;

/** What the floors are made of: memory of every PE that all can reach, and flags in it, with no checks. */
final class Boxes {
    /** Below this offset is the flag of {@link #meet}. */
    static final int DATA = 128;

    static ByteBuffer[] of;
    static int me, n;
    private static long epoch;

    static void open(Shmem shmem, int bytes) {
        me = shmem.myPe();
        n = shmem.nPes();
        SymmetricBytes box = shmem.mallocBytes(bytes);
        of = new ByteBuffer[n];
        for (int pe = 0; pe < n; pe++)
            of[pe] = shmem.ptr(box, pe).orElseThrow().asByteBuffer().order(ByteOrder.nativeOrder());
    }

    static void publish(int pe, int flag, long value) {
        VarHandle.releaseFence(); // pairs with the acquire in await
        of[pe].putLong(flag, value);
    }

    static void await(int pe, int flag, long value) {
        for (int spins = 0; of[pe].getLong(flag) < value; spins++) {
            VarHandle.acquireFence(); // keeps the load in the loop
            pause(spins);
        }
        VarHandle.acquireFence();
    }

    static void pause(int spins) {
        if (spins < 2000) Thread.onSpinWait();
        else Thread.yield();
    }

    static void meet() {
        publish(me, 0, ++epoch);
        for (int pe = 0; pe < n; pe++) await(pe, 0, epoch);
    }
}
