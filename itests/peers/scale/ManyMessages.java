import java.util.Arrays;
import org.oshmem.Codec;
import org.oshmem.MessageGroup;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricLongs;

/** Each PE exchanges messages and values with 80 others, which in a large team is more than have a ring. */
public class ManyMessages {
    private static final int PARTNERS = 80;

    private static long[] data(int from, int step) {
        long[] data = new long[step * step / 10];
        Arrays.setAll(data, i -> 1_000_000L * from + i);
        return data;
    }

    /** Each PE has a word for the next. */
    private static void alltoallv(Shmem shmem) {
        int n = shmem.nPes();
        SymmetricLongs source = shmem.mallocLongs(1);
        SymmetricLongs dest = shmem.mallocLongs(1);
        long[] sendCounts = new long[n];
        long[] recvCounts = new long[n];
        int previous = Math.floorMod(shmem.myPe() - 1, n);
        source.set(0, shmem.myPe());
        sendCounts[(shmem.myPe() + 1) % n] = 1;
        shmem.world().alltoallv(dest, recvCounts, source, sendCounts);
        if (dest.get(0) != previous || recvCounts[previous] != 1) {
            throw new AssertionError("the alltoallv gave PE " + shmem.myPe() + " " + dest.get(0));
        }
    }

    public static void main(String[] args) {
        Shmem.run(shmem -> {
            int me = shmem.myPe();
            int n = shmem.nPes();
            long[][] received = new long[PARTNERS][];
            MessageGroup group = shmem.world().exchange();
            for (int step = 0; step < PARTNERS; step++) {
                received[step] = new long[data(me, step).length];
                group.send(Span.of(data(me, step)), (me + step) % n);
                group.recv(Span.of(received[step]), Math.floorMod(me - step, n));
            }
            group.run();
            for (int step = 0; step < PARTNERS; step++) {
                if (!Arrays.equals(received[step], data(Math.floorMod(me - step, n), step))) {
                    throw new AssertionError("message " + step + " to PE " + me + " is wrong");
                }
            }
            alltoallv(shmem);
            var values = shmem.world().values(Codec.STRING);
            values.send(Integer.toString(me).repeat(100), 0);
            for (int i = 0; me == 0 && i < n; i++) {
                var message = values.receiveAny();
                if (!message.value().equals(Integer.toString(message.sender()).repeat(100))) {
                    throw new AssertionError("the value from PE " + message.sender() + " is wrong");
                }
            }
            shmem.barrierAll();
        });
    }
}
