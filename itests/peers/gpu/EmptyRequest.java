import java.util.Locale;
import org.oshmem.Shmem;
import org.oshmem.SymmetricLongs;
import org.oshmem.device.DeviceKernel;
import org.oshmem.device.DeviceStream;

/**
 * Times a request that goes from a GPU thread to its proxy and back. No call of the API stops there, so this uses the
 * proxy's own header.
 *
 * <pre>oshmem run -n 2 --threads --mca spml_cuda_kernel_peers none EmptyRequest.java</pre>
 */
public final class EmptyRequest {
    private static final int REQUESTS = 20_000;
    private static final String KERNEL = """
            #include "oshmem.cuh"
            using namespace oshmem;
            extern "C" __global__ void ping(const detail::TeamState* world, int requests, u64* nanos) {
                u64 start = detail::nanoseconds();
                for (int i = 0; i < requests; i++) detail::ProxyCall(*world->state, 1).ping();
                *nanos = detail::nanoseconds() - start;
            }
            """;

    private EmptyRequest() {}

    public static void main(String[] args) {
        Shmem.run(shmem -> {
            DeviceKernel ping = shmem.device().compile(KERNEL).kernel("ping");
            SymmetricLongs nanos = shmem.device().mallocLongs(1);
            if (shmem.myPe() == 0) {
                long[] times = new long[15];
                try (DeviceStream stream = shmem.device().createStream()) {
                    for (int round = 0; round < times.length; round++) {
                        ping.launch(stream, 1, 1, shmem.world(), REQUESTS, nanos);
                        stream.synchronize();
                        times[round] = nanos.get(0);
                    }
                }
                java.util.Arrays.sort(times);
                IO.println(String.format(
                        Locale.ROOT,
                        "empty_request,0,%d,%.1f",
                        shmem.nPes(),
                        times[times.length / 2] / (double) REQUESTS));
            }
            shmem.barrierAll();
        });
    }
}
