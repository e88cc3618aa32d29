package org.oshmem.itests.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oshmem.itests.fake.OtherCudaLibrary.call;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oshmem.SymmetricInts;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceKernel;
import org.oshmem.device.DeviceStream;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.TestJob;

/**
 * If threads launch on new streams at the same moment, the driver can give those streams the same hardware queue.
 * Kernels that wait for each other must still all run.
 */
class GpuSimultaneousLaunchTest {
    private static final int MORE_THAN_THE_QUEUES = 40;
    private static final int ROUNDS = 200;

    private static final String MEET = """
            #include "oshmem.cuh"
            extern "C" __global__ void meet(oshmem::Shmem shmem, int* arrived, int launches) {
                for (int pe = 0; pe < shmem.n_pes(); pe++) shmem.atomic_inc(arrived, pe);
                shmem.wait_until(arrived, oshmem::Cmp::GE, launches * shmem.n_pes());
            }
            """;

    private static void takeEveryQueue(Device gpu, SymmetricInts spare) {
        call("cuCtxSetCurrent", gpu.context());
        long[] stream = new long[1];
        for (int i = 0; i < MORE_THAN_THE_QUEUES; i++) {
            call("cuStreamCreate", stream, 1);
            call("cuMemcpyAsync", spare.deviceAddress(), spare.deviceAddress() + Integer.BYTES, 4L, stream[0]);
            call("cuStreamSynchronize", stream[0]);
            call("cuStreamDestroy_v2", stream[0]);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"all", "none"})
    void streamsThatHaveLostTheirQueuesGetOneEach(String mapped) {
        Needs.gpu();
        String settings = "spml_cuda_kernel_peers=" + mapped;
        TestJob.run(4, settings, shmem -> shmem.device().compile(MEET)); // compiling is a long wait
        TestJob.run(4, settings + " shmem_base_timeout=5", shmem -> {
            Device gpu = shmem.device();
            DeviceKernel meet = gpu.compile(MEET).kernel("meet");
            SymmetricInts arrived = gpu.mallocInts(1), spare = gpu.mallocInts(2);
            DeviceStream stream = gpu.createStream();
            for (int round = 0; round < ROUNDS; round++) {
                if (shmem.myPe() == 0) {
                    takeEveryQueue(gpu, spare);
                }
                shmem.world().sync();
                // If streams shared a queue, this PE's second kernel would keep another PE's first from starting.
                meet.launch(stream, 1, 1, arrived, 2 * round + 1);
                meet.launch(stream, 1, 1, arrived, 2 * round + 2);
                stream.synchronize();
                shmem.world().sync();
            }
            assertThat(arrived.get(0)).isEqualTo(2 * ROUNDS * shmem.nPes());
        });
    }
}
