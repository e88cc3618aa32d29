package org.oshmem.scoll.device;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LeadersTest {
    private static Leaders onGpus(String gpus) {
        return new Leaders(gpus.length(), gpus::charAt);
    }

    @Test
    void theFirstMemberOnEachGpuLeadsTheOthersThere() {
        Leaders leaders = onGpus("babca");
        assertThat(leaders.ledBy(0)).containsExactly(0, 2);
        assertThat(leaders.ledBy(1)).containsExactly(1, 4);
        assertThat(leaders.ledBy(2)).isEmpty();
        assertThat(leaders.besides(1)).containsExactly(0, 3);
        assertThat(leaders.besides(4)).containsExactly(0, 1, 3);
        assertThat(leaders.isOneGpu()).isFalse();
    }

    @Test
    void aMemberWithAGpuOfItsOwnWorksForNoOther() {
        assertThat(onGpus("abc").ledBy(0)).containsExactly(0);
        assertThat(onGpus("abc").ledBy(2)).containsExactly(2);
    }

    @Test
    void oneGpuHasOneLeader() {
        assertThat(onGpus("aaa").ledBy(0)).containsExactly(0, 1, 2);
        assertThat(onGpus("aaa").isOneGpu()).isTrue();
    }
}
