package org.oshmem.itests.gpu;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.itests.model.CollectiveModel;
import org.oshmem.itests.model.StreamCalls;
import org.oshmem.itests.program.GpuPrograms;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.TestJob;

/** Collectives on a stream, as if the team spanned several GPUs, and with a limit on their multiprocessors. */
class GpuLeadersTest {
    @BeforeEach
    void needsGpu() {
        Needs.gpu();
    }

    @ParameterizedTest
    @CsvSource({
        "3,scoll_device_gpus=2 spml_cuda_wait=stream spml_cuda_multiprocessors=3",
        "5,scoll_device_gpus=2 spml_cuda_wait=stream",
        "3,scoll_device_gpus=3 spml_cuda_wait=stream",
        "4,scoll_device_gpus=4",
        "3,spml_cuda_multiprocessors=2"
    })
    void everyCollectiveMatchesTheModel(int n, String settings) {
        TestJob.run(n, settings, shmem -> {
            CollectiveModel model = new CollectiveModel(shmem.device(), n, 20_000).on(StreamCalls.of(shmem, false));
            model.checkEveryKind(shmem.world(), 5);
            model.checkEveryKind(shmem.world(), 19_000);
            GpuPrograms.replays(shmem, 3000, 3);
        });
    }
}
