import org.oshmem.*;

/**
 * One-sided calls round a ring, timed from a cold start: a put with a signal, a put of 4 KiB with a flag, three
 * atomics, a lock that two PEs want, a barrier, and two gets in each step. one_sided.c is its twin.
 */
public class OneSided {
    public static void main(String[] args) {
        long steps = Long.parseLong(args[0]);
        Shmem.run(shmem -> {
            int me = shmem.myPe(), n = shmem.nPes(), right = (me + 1) % n, left = (me + n - 1) % n;
            double[] out = new double[64], back = new double[64];
            int[] page = new int[1024];
            SymmetricDoubles inbox = shmem.mallocDoubles(64);
            SymmetricInts pageInbox = shmem.mallocInts(1024);
            SymmetricLongs flags = shmem.mallocLongs(2), counters = shmem.mallocLongs(3);
            SymmetricLongs lock = shmem.mallocLongs(1), guarded = shmem.mallocLongs(1);
            shmem.barrierAll();
            Stopwatch watch = new Stopwatch(me, n, steps);
            for (long step = 1; step <= steps; step++) {
                out[63] = step + me;
                shmem.putSignal(inbox, Span.of(out), 64, flags, 0, step, SignalOp.SET, right);
                shmem.signalWaitUntil(flags, 0, Cmp.GE, step);
                boolean isRight = inbox.get(63) == step + left;

                page[1023] = (int) step;
                shmem.put(pageInbox, Span.of(page), 1024, left);
                shmem.fence();
                shmem.p(flags, 1, step, left);
                shmem.waitUntil(flags, 1, Cmp.GE, step);
                isRight &= pageInbox.get(1023) == (int) step;

                isRight &= shmem.atomicFetchAdd(counters, 0, 1, right) == step - 1;
                isRight &= shmem.atomicCompareSwap(counters, 1, step - 1, step, right) == step - 1;
                shmem.atomicAdd(counters, 2, 2, left);
                shmem.quiet();

                if ((step + me) % n < 2) {
                    shmem.setLock(lock, 0);
                    shmem.p(guarded, 0, shmem.g(guarded, 0, 0) + 1, 0);
                    shmem.clearLock(lock, 0);
                }
                shmem.barrierAll();

                shmem.get(Span.of(back), inbox, 64, right);
                isRight &= back[63] == step + me && shmem.g(guarded, 0, 0) == 2 * step && counters.get(2) == 2 * step;
                if (!isRight) throw new AssertionError("wrong data in step " + step);
                shmem.syncAll();
                if (watch.pausesAfter(step)) {
                    shmem.syncAll();
                    watch.resume();
                }
            }
        });
    }
}
