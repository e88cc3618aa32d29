import java.util.Arrays;
import org.oshmem.Shmem;
import org.oshmem.SymmetricLongs;

/** Every PE sends its number to every PE: {@code oshmem run -n 4 Hello.java}. */
final class Hello {
    void main() {
        Shmem.run(shmem -> {
            SymmetricLongs source = shmem.mallocLongs(shmem.nPes());
            SymmetricLongs dest = shmem.mallocLongs(shmem.nPes());
            source.fill(shmem.myPe());
            shmem.world().alltoall(dest, source, 1);
            IO.println("PE " + shmem.myPe() + " heard from " + Arrays.toString(dest.toArray()));
        });
    }
}
