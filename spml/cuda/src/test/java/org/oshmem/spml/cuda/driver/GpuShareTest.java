package org.oshmem.spml.cuda.driver;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class GpuShareTest {
    @Test
    void theWaitingBlocksOfAllPesFitOnTheGpuTogether() {
        assertThat(new GpuShare(132, 1, 1).waitingBlocks()).isEqualTo(132);
        assertThat(new GpuShare(132, 8, 8).waitingBlocks()).isEqualTo(16);
        assertThat(new GpuShare(132, 8, 1).waitingBlocks()).isEqualTo(16);
    }

    @Test
    void everyPeMayLaunchAtLeastOneBlock() {
        assertThat(new GpuShare(4, 8, 8).waitingBlocks()).isEqualTo(1);
    }

    @Test
    void threadsDivideTheGpuButEachProcessHasAllOfIt() {
        assertThat(new GpuShare(132, 8, 8).residentBlocks(2)).isEqualTo(33);
        assertThat(new GpuShare(132, 8, 1).residentBlocks(2)).isEqualTo(264);
    }
}
