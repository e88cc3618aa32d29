package org.oshmem.itests.gpu;

import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.itests.support.Examples;
import org.oshmem.itests.support.Needs;

@Timeout(120)
class GpuExamplesTest {
    @ParameterizedTest
    @CsvSource({"1,Jacobi,64", "3,Jacobi,1200", "3,Jacobi,1200 --graph", "1,MoE,5", "3,MoE,130"})
    void isRight(int n, String name, String arguments) throws Exception {
        Needs.gpu();
        Examples.assertRight("-n " + n, name, arguments);
    }
}
