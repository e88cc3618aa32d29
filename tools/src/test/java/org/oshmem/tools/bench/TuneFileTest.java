package org.oshmem.tools.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oshmem.MemorySpace;
import org.oshmem.spi.Collective;

class TuneFileTest {
    @Test
    void neighbouringWinsShareARuleThatEndsHalfWayToTheNextSize() {
        TuneFile file = new TuneFile(MemorySpace.HOST, 8, 2);
        file.add(
                Collective.ALLTOALL,
                List.of(
                        new TuneFile.Verdict(8, "a/x", "b/y", 1.5),
                        new TuneFile.Verdict(64, "a/x", "b/y", 1.25),
                        new TuneFile.Verdict(1024, "a/x", null, 1),
                        new TuneFile.Verdict(4096, "a/x", "c/z", 2)));
        file.add(Collective.BARRIER, List.of(new TuneFile.Verdict(0, "a/x", null, 1)));
        assertThat(file.text(List.of())).isEqualTo("""
# Written by oshmem tune for 8 PEs on 2 hosts. Give it to --tune.

# 1.50 times as fast as a/x at 8 B, 1.25 times as fast as a/x at 64 B
scoll_base_rule = alltoall space=host bytes=0-256 pes=8 hosts=2 use=b/y
# 2.00 times as fast as a/x at 4 KiB
scoll_base_rule = alltoall space=host bytes=2049-8k pes=8 hosts=2 use=c/z

# barrier: nothing beats the default.
""");
    }

    @ParameterizedTest
    @CsvSource({"1.02,1.05,1.1,true", "0.99,1.3,1.6,false", "1.01,1.03,1.04,false"})
    void aLeadWithinTheNoiseKeepsTheDefault(double low, double median, double high, boolean wins) {
        assertThat(TuneProgram.isBeyondNoise(new Spread(low, median, high))).isEqualTo(wins);
    }
}
