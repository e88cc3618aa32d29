package org.oshmem.itests.gpu;

import org.junit.jupiter.api.TestFactory;
import org.oshmem.itests.support.Needs;
import org.oshmem.testkit.ScollConformance;

class GpuConformanceTest {
    @TestFactory
    ScollConformance scollDevice() {
        Needs.gpu();
        return ScollConformance.of("device").withExtremeValues().teamSizes(1, 2, 3, 8);
    }
}
