package org.oshmem.itests.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.itests.support.Needs;
import org.oshmem.itests.support.Run;

/** Each case compiles for most of a minute, so they run side by side. */
@Execution(ExecutionMode.CONCURRENT)
class GpuWarpReductionTest {
    @ParameterizedTest
    @CsvSource({"'int8,int16,int32',24", "'int64,uint8,uint16',24", "'uint32,uint64',16", "'fp16,bf16,float,double',24"
    })
    @Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void manyWarpsReduceEveryTypeAtOnce(String types, int pairs) throws Exception {
        Needs.gpu();
        Run.Result bench = Run.succeed(Run.command(
                "bench --device --csv -n 3 --warps 6 --sizes 1000,4k --ops all --types " + types + " warp_reduce"));
        assertThat(bench.assertQuietSuccess().lines()).hasSize(1 + 2 * pairs);
    }
}
