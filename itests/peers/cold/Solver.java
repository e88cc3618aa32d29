import org.oshmem.*;

/**
 * The communication of an iterative solver, timed from a cold start with no warm-up: two halos, two dot products, a
 * broadcast and a small all-to-all in each step. Prints the time so far at each power of ten and at the end. solver.c
 * is its twin.
 */
public class Solver {
    public static void main(String[] args) {
        long steps = Long.parseLong(args[0]);
        Shmem.run(shmem -> {
            int me = shmem.myPe(), n = shmem.nPes(), right = (me + 1) % n, left = (me + n - 1) % n;
            Team world = shmem.world();
            double[] out = new double[64], fromLeft = new double[64], fromRight = new double[64];
            SymmetricDoubles part = shmem.mallocDoubles(4), sum = shmem.mallocDoubles(4);
            SymmetricLongs sent = shmem.mallocLongs(n), got = shmem.mallocLongs(n), order = shmem.mallocLongs(1);
            shmem.barrierAll();
            long start = System.nanoTime();
            for (long step = 1, next = 1; step <= steps; step++) {
                out[0] = step + me;
                world.exchange()
                        .send(Span.of(out), right)
                        .send(Span.of(out), left)
                        .recv(Span.of(fromLeft), left)
                        .recv(Span.of(fromRight), right)
                        .run();
                part.set(0, step);
                world.reduce(Op.SUM, sum, part, 1);
                double total = sum.get(0);
                world.reduce(Op.MAX, sum, part, 4);
                order.set(0, me == 0 ? step : -1);
                world.broadcast(order, order, 1, 0);
                sent.set(right, step);
                world.alltoall(got, sent, 1);
                if (fromLeft[0] != step + left || total != step * n || order.get(0) != step || got.get(left) != step)
                    throw new AssertionError("wrong data in step " + step);
                if (step == next || step == steps) {
                    next *= 10;
                    long nanos = System.nanoTime() - start, pause = System.nanoTime();
                    if (me == 0)
                        IO.println(new StringBuilder("solver,")
                                .append(step)
                                .append(',')
                                .append(n)
                                .append(',')
                                .append(nanos));
                    world.sync();
                    start += System.nanoTime() - pause;
                }
            }
        });
    }
}
