package org.oshmem.itests.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.oshmem.Allocator;
import org.oshmem.ElementType;
import org.oshmem.Op;
import org.oshmem.Shmem;
import org.oshmem.Symmetric;
import org.oshmem.Team;
import org.oshmem.spi.Collective;
import org.oshmem.testkit.model.Bytes;
import org.oshmem.testkit.model.CollectiveOracle;
import org.oshmem.testkit.model.Invocation;
import org.oshmem.testkit.model.Reduction;
import org.oshmem.testkit.model.Step;

/** Random all-to-alls for the test kit's model, in jobs that its suites do not run. */
public final class AlltoallModel {
    /** Makes the call under test. Strides of 1 are for the plain all-to-all too. */
    public interface Caller {
        <T> void call(Symmetric<T> dest, Symmetric<T> source, int destStride, int sourceStride, int count);
    }

    private static final int MAX_STRIDE = 5;

    private AlltoallModel() {}

    public static Caller blocking(Team team) {
        return new Caller() {
            @Override
            public <T> void call(Symmetric<T> dest, Symmetric<T> source, int destStride, int sourceStride, int count) {
                if (destStride == 1 && sourceStride == 1 && count % 3 != 0) {
                    team.alltoall(dest, source, count);
                } else {
                    team.alltoalls(dest, source, destStride, sourceStride, count);
                }
            }
        };
    }

    public static void check(Shmem shmem, Allocator allocator, Caller caller, long seed, int maxBytes) {
        Random shared = new Random(seed), own = new Random(seed + 1 + shmem.myPe());
        for (ElementType<?> type : Bytes.TYPES) {
            List<Step> steps = new ArrayList<>();
            for (int call = 0; call < 16; call++) {
                int count = call < 4 ? call / 2 : shared.nextInt(1 + ((maxBytes / type.bytes()) >> shared.nextInt(10)));
                int strides = call % 2 == 0 ? 1 : MAX_STRIDE;
                steps.add(new Step(
                        Collective.ALLTOALLS,
                        new Reduction(type, Op.SUM),
                        count,
                        1 + shared.nextInt(strides),
                        1 + shared.nextInt(strides),
                        shared.nextLong()));
            }
            CollectiveOracle oracle = CollectiveOracle.forSteps(allocator, steps, shmem.nPes());
            steps.forEach(step -> oracle.check(shmem.world(), step, own, call -> call(caller, call)));
            oracle.free(shmem);
        }
    }

    private static <T> void call(Caller caller, Invocation<T> call) {
        Step step = call.step();
        caller.call(call.dest(), call.source(), step.destStride(), step.sourceStride(), step.count());
    }
}
