import org.oshmem.*;

/**
 * The collectives and types that Solver.java leaves out, timed from a cold start: a sum of one int, a maximum of 4 KiB
 * of floats, an fcollect, a scan, and a broadcast of 4 KiB from each PE in turn. collectives.c is its twin.
 */
public class Collectives {
    public static void main(String[] args) {
        long steps = Long.parseLong(args[0]);
        Shmem.run(shmem -> {
            int me = shmem.myPe(), n = shmem.nPes(), left = (me + n - 1) % n;
            Team world = shmem.world();
            SymmetricInts pair = shmem.mallocInts(2), sum = shmem.mallocInts(1), pairs = shmem.mallocInts(2 * n);
            SymmetricFloats values = shmem.mallocFloats(1024), largest = shmem.mallocFloats(1024);
            SymmetricLongs share = shmem.mallocLongs(1), upToMe = shmem.mallocLongs(1);
            SymmetricBytes page = shmem.mallocBytes(4096);
            shmem.barrierAll();
            Stopwatch watch = new Stopwatch(me, n, steps);
            for (long step = 1; step <= steps; step++) {
                int small = (int) (step % 1000), root = (int) (step % n);
                pair.set(0, small);
                pair.set(1, small + me);
                world.reduce(Op.SUM, sum, pair, 1);
                values.set(1023, small + me);
                world.reduce(Op.MAX, largest, values, 1024);
                world.fcollect(pairs, pair, 2);
                share.set(0, step);
                world.inscan(Op.SUM, upToMe, share, 1);
                if (me == root) page.set(4095, (byte) step);
                world.broadcast(page, page, 4096, root);
                if (sum.get(0) != small * n
                        || largest.get(1023) != small + n - 1
                        || pairs.get(2 * left + 1) != small + left
                        || upToMe.get(0) != step * (me + 1)
                        || page.get(4095) != (byte) step) throw new AssertionError("wrong data in step " + step);
                if (watch.pausesAfter(step)) {
                    world.sync();
                    watch.resume();
                }
            }
        });
    }
}
