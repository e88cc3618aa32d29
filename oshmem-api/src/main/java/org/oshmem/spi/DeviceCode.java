package org.oshmem.spi;

import java.util.Map;

/** A component's part of the header that kernels include. */
public interface DeviceCode {
    /** Each file's text, by its name. An scoll component's {@code oshmem_scoll.cuh} replaces the transport's. */
    Map<String, String> headers();

    /** A symbol that the headers define, and that changes with their layout of memory. Modules are checked for it. */
    String marker();

    /** The zeroed GPU memory that an scoll component's code needs on each member of a team. */
    default long teamScratchBytes(int nPes) {
        return 0;
    }

    /** Up to 5 words that an scoll component's code finds with each team. */
    default long[] teamTuning() {
        return new long[0];
    }
}
