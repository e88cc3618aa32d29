package org.oshmem.chaos;

/**
 * The simulated network, as one PE sees it.
 *
 * @param hosts the number of simulated hosts, or 0 to treat every PE as remote, this one included
 * @param seed the seed for random delays, or 0 to delay nothing
 * @param delayNanos the longest delay of an operation
 * @param costNanos how long each message to a remote PE keeps its sender busy
 */
record Network(int myPe, int hosts, int seed, long delayNanos, long costNanos) {
    boolean isRemote(int pe) {
        return hosts == 0 || pe % hosts != myPe % hosts;
    }
}
