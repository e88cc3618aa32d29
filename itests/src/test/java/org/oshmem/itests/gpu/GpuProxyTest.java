package org.oshmem.itests.gpu;

import static org.oshmem.itests.fake.OtherCudaLibrary.call;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.TestJob;
import org.oshmem.testkit.model.KernelChecks;

/** What the proxy does beyond the contract that {@link GpuTransferTest} checks. */
@Timeout(300) // compiling with a transfer takes minutes
class GpuProxyTest {
    private static final int CU_MEMHOSTALLOC_DEVICEMAP = 2;
    private static final int CU_MEM_ATTACH_GLOBAL = 1;

    @BeforeAll
    static void needsAGpu() {
        Needs.gpu();
    }

    /** The copy engines move the first kind, the proxy's thread the second, and the kernel itself the third. */
    @Test
    void largeTransfersTakeAnotherLibrarysMemoryOfEachKind() {
        TestJob.run(2, "spml_cuda_kernel_peers=none transfer=proxy", shmem -> {
            KernelChecks checks = new KernelChecks(shmem);
            long bytes = KernelChecks.LARGE_BYTES + 16L;
            long[] onGpu = {0}, pinned = {0}, managed = {0};
            call("cuMemAlloc_v2", onGpu, bytes);
            call("cuMemHostAlloc", pinned, bytes, CU_MEMHOSTALLOC_DEVICEMAP);
            List<Long> addresses = new ArrayList<>(List.of(onGpu[0] + 3, pinned[0] + 16));
            if (!shmem.device().name().startsWith("simulated")) {
                call("cuMemAllocManaged", managed, bytes, CU_MEM_ATTACH_GLOBAL);
                addresses.add(managed[0] + 1);
            }
            addresses.forEach(checks::checkLargeTransfersFrom);
            shmem.barrierAll(); // freeing waits for all kernels
            call("cuMemFree_v2", onGpu[0]);
            call("cuMemFreeHost", pinned[0]);
            if (managed[0] != 0) {
                call("cuMemFree_v2", managed[0]);
            }
        });
    }
}
