import org.oshmem.*;

void main() {
    try (Shmem shmem = Shmem.init()) { // under a launcher, or alone as one PE
        int me = shmem.myPe(), n = shmem.nPes();
        SymmetricLongs source = shmem.mallocLongs(n); // collective; zeroed
        SymmetricLongs dest = shmem.mallocLongs(n);
        source.fill(me);
        shmem.world().alltoall(dest, source, 1);
        IO.println("PE " + me + " heard from " + Arrays.toString(dest.toArray()));
    }
}
