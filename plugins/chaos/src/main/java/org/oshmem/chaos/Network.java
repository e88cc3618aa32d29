package org.oshmem.chaos;

/**
 * The network that one PE pretends to be on.
 *
 * @param hosts 0 if every PE is far, even from itself
 * @param seed 0 if nothing is held back
 */
record Network(int myPe, int hosts, int seed, long delayNanos, long costNanos) {
    boolean isFar(int pe) {
        return hosts == 0 || pe % hosts != myPe % hosts;
    }
}
