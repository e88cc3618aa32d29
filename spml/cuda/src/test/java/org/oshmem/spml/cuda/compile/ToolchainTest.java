package org.oshmem.spml.cuda.compile;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ToolchainTest {
    private static final List<Integer> OF_12 = List.of(50, 70, 75, 80, 86, 89, 90),
            OF_13 = List.of(75, 80, 90, 100, 120);

    @ParameterizedTest(name = "NVRTC {0}, driver {1}, GPU {2}: {3}")
    @CsvSource(
            delimiter = '|',
            value = {
                "13000|13000|90|sm_90",
                "13040|13000|90|sm_90",
                "12040|13000|70|sm_70",
                "12040|12000|86|sm_86",
                "12040|12080|100|compute_90",
                "13000|13010|110|compute_100",
                "13000|12090|90|needs a newer driver",
                "13000|13000|70|no longer supports the GPU",
                "12040|12020|87|does not know the GPU, and its PTX needs a newer driver",
                "11080|12040|80|is too old"
            })
    void theDriverAndTheGpuDecideWhatACompilerMakes(int version, int driver, int gpu, String expected) {
        Toolchain.Target target = Toolchain.targetOf(version < 13000 ? OF_12 : OF_13, gpu);
        String misfit = Toolchain.whyNot(version, target, driver);
        assertThat(misfit != null ? misfit : String.valueOf(target)).isEqualTo(expected);
    }
}
