package org.oshmem.scoll.device;

import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Which members of a team share a GPU. When streams do the waiting, the first member on each GPU is its leader, and
 * launches the work of all members on that GPU.
 */
final class Leaders {
    /** Each member's leader. */
    private final int[] leaders;

    /** {@code gpuOf} gives equal values for members on one GPU, and the same answers on every member. */
    Leaders(int nPes, IntFunction<?> gpuOf) {
        this.leaders = IntStream.range(0, nPes)
                .map(pe -> IntStream.rangeClosed(0, pe)
                        .filter(first -> gpuOf.apply(first).equals(gpuOf.apply(pe)))
                        .findFirst()
                        .orElseThrow())
                .toArray();
    }

    /** The members whose work that member launches, itself first. There are none unless it is a leader. */
    int[] ledBy(int pe) {
        return IntStream.range(0, leaders.length)
                .filter(member -> leaders[member] == pe)
                .toArray();
    }

    /** The leaders, except that member. */
    int[] besides(int pe) {
        return IntStream.of(leaders).distinct().filter(leader -> leader != pe).toArray();
    }

    boolean isOneGpu() {
        return besides(0).length == 0;
    }
}
