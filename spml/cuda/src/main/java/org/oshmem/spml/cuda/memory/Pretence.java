package org.oshmem.spml.cuda.memory;

import org.oshmem.spi.Job;

/**
 * The parameters that make a machine act like a worse one, so that one GPU can show every placement.
 *
 * @param hosts the number of hosts over which the PEs seem to be spread, in consecutive blocks; 0 for the real ones
 */
public record Pretence(int hosts, boolean refusesMapping, boolean lacksAtomics) {
    boolean sharesHost(Job job, int pe) {
        return job.sharesHost(pe) && (long) pe * hosts / job.nPes() == (long) job.myPe() * hosts / job.nPes();
    }
}
