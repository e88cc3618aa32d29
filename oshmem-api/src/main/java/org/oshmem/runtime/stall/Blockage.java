package org.oshmem.runtime.stall;

import java.util.List;

/**
 * What keeps a PE from moving, for the search for deadlocks.
 *
 * @param id the same for as long as the PE stays in the same waits; 0 if nothing is known to block it
 * @param pes the PEs without which those waits cannot end; at most {@link #MAX_PES}
 * @param isOnWord whether one of the waits is on a word, which any PE might write
 * @param isOnGpu whether that word is in GPU memory
 * @param callId equal on PEs whose only such wait is in the same collective call; otherwise 0
 * @param doubt why the PE might move although none of those PEs does, such as "has other threads"; empty if it cannot
 */
record Blockage(long id, List<Integer> pes, boolean isOnWord, boolean isOnGpu, long callId, String doubt) {
    static final int MAX_PES = 16;

    static Blockage none() {
        return new Blockage(0, List.of(), false, false, 0, "");
    }

    /** Whether the PE cannot move unless another does. */
    boolean isCertain() {
        return id != 0 && doubt.isEmpty();
    }
}
