package org.oshmem.runtime.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MembersTest {
    @Test
    void nestedSelectionsAgreeWithAListOfWorldPes() {
        Random random = new Random(1);
        for (int trial = 0; trial < 50; trial++) {
            int me = random.nextInt(12);
            Members team = Members.world(12, me);
            List<Integer> model = IntStream.range(0, 12).boxed().toList();
            while (team != null) {
                assertThat(Arrays.stream(team.worldPes()).boxed().toList()).isEqualTo(model);
                assertThat(team.myPe()).isEqualTo(model.indexOf(me));
                for (int pe = 0; pe < 12; pe++) {
                    assertThat(team.memberOf(pe)).isEqualTo(model.indexOf(pe));
                }
                int[] chosen = random.ints(0, team.size())
                        .distinct()
                        .limit(random.nextInt(team.size() + 1))
                        .toArray();
                model = Arrays.stream(chosen).mapToObj(model::get).toList();
                team = team.select(chosen);
                assertThat(team != null).isEqualTo(model.contains(me));
            }
        }
    }

    @Test
    void aSelectionOfAllPesIsNotTheWorld() {
        Members world = Members.world(3, 1);
        assertThat(world.isWorld()).isTrue();
        assertThat(world.select(world.all()).isWorld()).isFalse();
    }

    @Test
    void aStrideMayBeNegative() {
        assertThat(Members.strided(7, -3, 3)).containsExactly(7, 4, 1);
    }
}
