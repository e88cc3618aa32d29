import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.SymmetricLongs;

/** Starts, makes a barrier and an all-reduce, and closes. */
public class ManyThreads {
    public static void main(String[] args) {
        Shmem.run(shmem -> {
            long n = shmem.nPes();
            SymmetricLongs sum = shmem.mallocLongs(1);
            sum.set(0, shmem.myPe());
            shmem.barrierAll();
            shmem.world().reduce(Op.SUM, sum, sum, 1);
            if (sum.get(0) != n * (n - 1) / 2) {
                throw new AssertionError("the sum is " + sum.get(0));
            }
        });
    }
}
