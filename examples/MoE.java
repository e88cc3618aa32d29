import java.util.Locale;
import java.util.SplittableRandom;
import org.oshmem.Shmem;
import org.oshmem.Span;
import org.oshmem.SymmetricInts;
import org.oshmem.SymmetricShorts;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceKernel;
import org.oshmem.device.DeviceModule;
import org.oshmem.device.DeviceStream;
import org.oshmem.device.StreamTeam;

/**
 * A mixture-of-experts layer with an expert on each PE. A kernel chooses each bf16 token's expert, reserves a slot
 * there with an atomic, and puts the token in it, so only the GPU knows the counts. The results come back by gets.
 *
 * <pre>oshmem run -n 4 --threads MoE.java [TOKENS_ON_A_PE]</pre>
 */
public final class MoE {
    private static final int VALUES = 7168;
    private static final int THREADS = 128;
    private static final int CALLS = 50;
    private static final int ROUNDS = 5;
    private static final String KERNELS = "constexpr long VALUES = " + VALUES + ";\n" + """
            #include "oshmem.cuh"
            using namespace oshmem;

            struct Place { int expert, slot; };

            __device__ float widen(bfloat16 value) { return __uint_as_float(value.bits << 16); }

            // The gate: a token's expert is the index of the largest of its first n_pes values.
            extern "C" __global__ void route(Shmem shmem, Place* places, int* arrived, const bfloat16* tokens, int count) {
                int token = blockIdx.x * blockDim.x + threadIdx.x, expert = 0;
                if (token >= count) return;
                for (int pe = 1; pe < shmem.n_pes(); pe++) {
                    if (widen(tokens[token * VALUES + pe]) > widen(tokens[token * VALUES + expert])) expert = pe;
                }
                places[token] = {expert, shmem.atomic_fetch_inc(arrived, expert)};
            }

            extern "C" __global__ void dispatch(Shmem shmem, bfloat16* inbox, const bfloat16* tokens, const Place* places) {
                Place place = places[blockIdx.x];
                shmem.put_nbi(Block(), inbox + place.slot * VALUES, tokens + blockIdx.x * VALUES, VALUES, place.expert);
            }

            extern "C" __global__ void expert(bfloat16* inbox, const int* arrived, float factor) {
                for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < *arrived * VALUES; i += gridDim.x * blockDim.x) {
                    inbox[i].bits = __float_as_uint(factor * widen(inbox[i])) >> 16;
                }
            }

            extern "C" __global__ void combine(Shmem shmem, bfloat16* results, const bfloat16* inbox, const Place* places) {
                Place place = places[blockIdx.x];
                shmem.get_nbi(Block(), results + blockIdx.x * VALUES, inbox + place.slot * VALUES, VALUES, place.expert);
            }
            """;

    private MoE() {}

    public static void main(String[] args) {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 4096;
        Shmem.run(shmem -> {
            Device gpu = shmem.device();
            DeviceModule module = gpu.compile("moe.cu", KERNELS);
            DeviceKernel route = module.kernel("route").withoutWaits();
            DeviceKernel dispatch = module.kernel("dispatch").withoutWaits();
            DeviceKernel combine = module.kernel("combine").withoutWaits();
            short[] values = randomTokens(shmem.myPe(), count);
            SymmetricShorts tokens = gpu.mallocShorts(values.length), results = gpu.mallocShorts(values.length);
            SymmetricShorts inbox = gpu.mallocShorts((long) shmem.nPes() * values.length),
                    spare = gpu.mallocShorts(inbox.length());
            SymmetricInts places = gpu.mallocInts(2L * count), arrived = gpu.mallocInts(1), zero = gpu.mallocInts(1);
            tokens.copyFrom(Span.of(values));
            try (DeviceStream stream = gpu.createStream()) {
                StreamTeam world = shmem.world().on(stream);
                double dispatching = time(shmem, stream, () -> {
                    stream.copy(arrived, zero, 1);
                    world.barrier();
                    route.launch(stream, Math.ceilDiv(count, THREADS), THREADS, places, arrived, tokens, count);
                    dispatch.launch(stream, count, THREADS, inbox, tokens, places);
                    world.barrier();
                });
                module.kernel("expert").launch(stream, 1024, THREADS, inbox, arrived, shmem.myPe() + 2f);
                double combining = time(shmem, stream, () -> {
                    world.barrier();
                    combine.launch(stream, count, THREADS, results, inbox, places);
                });
                double copying =
                        time(shmem, stream, () -> stream.copy(spare, inbox, shmem.myPe() == 0 ? inbox.length() : 0));
                check(shmem, values, results.toArray());
                if (shmem.myPe() == 0) {
                    IO.println(String.format(
                            Locale.ROOT,
                            "right; %.1f us to dispatch, %.1f to combine, and %.1f to copy as much",
                            dispatching,
                            combining,
                            copying));
                }
            }
        });
    }

    private static short[] randomTokens(int pe, int count) {
        SplittableRandom random = new SplittableRandom(pe);
        short[] values = new short[Math.multiplyExact(count, VALUES)];
        for (int i = 0; i < values.length; i++) {
            values[i] = narrow(random.nextFloat(-1, 1));
        }
        return values;
    }

    /** Returns the lowest time of a call, in microseconds. */
    private static double time(Shmem shmem, DeviceStream stream, Runnable call) {
        double best = Double.MAX_VALUE;
        for (int round = 0; round < ROUNDS; round++) {
            shmem.barrierAll();
            long start = System.nanoTime();
            for (int i = 0; i < CALLS; i++) {
                call.run();
            }
            stream.synchronize();
            shmem.barrierAll();
            best = Math.min(best, (System.nanoTime() - start) / 1e3 / CALLS);
        }
        return best;
    }

    private static void check(Shmem shmem, short[] tokens, short[] results) {
        for (int start = 0; start < tokens.length; start += VALUES) {
            int expert = 0;
            for (int pe = 1; pe < shmem.nPes(); pe++) {
                expert = widen(tokens[start + pe]) > widen(tokens[start + expert]) ? pe : expert;
            }
            for (int i = start; i < start + VALUES; i++) {
                if (results[i] != narrow((expert + 2) * widen(tokens[i]))) {
                    throw new IllegalStateException("token " + start / VALUES + " of PE " + shmem.myPe() + " is wrong");
                }
            }
        }
        shmem.barrierAll();
    }

    private static float widen(short bf16) {
        return Float.intBitsToFloat(bf16 << 16);
    }

    private static short narrow(float value) {
        return (short) (Float.floatToRawIntBits(value) >> 16);
    }
}
