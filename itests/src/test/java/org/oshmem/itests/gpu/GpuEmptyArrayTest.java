package org.oshmem.itests.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.oshmem.SymmetricLongs;
import org.oshmem.device.Device;
import org.oshmem.device.DeviceStream;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.TestJob;

/** An empty array lies in no region of the heap, and kernels must still take it for symmetric. */
class GpuEmptyArrayTest {
    private static final String SOURCE = """
            #include "oshmem.cuh"
            extern "C" __global__ void nothing(oshmem::Shmem shmem, long long* empty, long long* done) {
                shmem.put(oshmem::Block(), empty, empty, 0, (shmem.my_pe() + 1) % shmem.n_pes());
                *done = 1;
            }
            """;

    @Test
    void aKernelMayPutNoElementsIntoAnEmptyArray() {
        Needs.gpu();
        TestJob.run(2, "", shmem -> {
            Device gpu = shmem.device();
            SymmetricLongs done = gpu.mallocLongs(1);
            DeviceStream stream = gpu.createStream();
            gpu.compile(SOURCE).kernel("nothing").launch(stream, 1, 32, gpu.mallocLongs(0), done);
            stream.synchronize();
            assertThat(done.get(0)).isEqualTo(1);
        });
    }
}
