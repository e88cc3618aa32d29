import org.oshmem.Shmem;

/** An empty job, which is timed from outside. startup.c is its twin. */
public class Startup {
    public static void main(String[] args) {
        Shmem.run(shmem -> {});
    }
}
