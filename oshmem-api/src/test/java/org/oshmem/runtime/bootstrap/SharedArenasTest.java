package org.oshmem.runtime.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SharedArenasTest {
    @Test
    void anArenaLastsUntilTheLastOfItsOwnGroupHasLeft() {
        SharedArenas arenas = new SharedArenas();
        SharedArenas.Lease first = arenas.lease(7, 0);
        SharedArenas.Lease second = arenas.lease(7, 0);
        SharedArenas.Lease ofOtherGroup = arenas.lease(7, 2);
        assertThat(second.arena()).isSameAs(first.arena());
        first.end().run();
        assertThat(second.arena().scope().isAlive()).isTrue();
        second.end().run();
        assertThat(second.arena().scope().isAlive()).isFalse();
        assertThat(ofOtherGroup.arena().scope().isAlive()).isTrue();
        assertThat(arenas.lease(7, 0).arena().scope().isAlive()).as("a late PE").isTrue();
    }
}
