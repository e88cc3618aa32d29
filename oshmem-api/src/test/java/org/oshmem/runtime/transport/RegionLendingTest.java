package org.oshmem.runtime.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.oshmem.runtime.TestPe;

class RegionLendingTest {
    @Test
    void aLentRegionStaysMappedUntilItIsGivenBack() {
        List<SymmetricRegion> regions = new ArrayList<>();
        List<Runnable> recalls = new ArrayList<>();
        TestPe.run(1, pe -> {
            regions.add(pe.newRegion(4096));
            assertThat(regions.getFirst().lend(recalls::add)).isTrue();
            assertThat(recalls).isEmpty();
        });
        MemorySegment.Scope scope = regions.getFirst().segment().scope();
        assertThat(regions.getFirst().lend(recalls::add)).isFalse();
        assertThat(recalls).hasSize(1);
        assertThat(scope.isAlive()).isTrue();
        recalls.getFirst().run();
        assertThat(scope.isAlive()).isFalse();
    }
}
