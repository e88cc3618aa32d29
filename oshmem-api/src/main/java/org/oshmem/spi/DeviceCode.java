package org.oshmem.spi;

import java.util.Map;

/**
 * The CUDA source that a component contributes to {@code oshmem.cuh}, the header that users' kernels include. The
 * runtime combines the files of one transport, one scoll component and the transfers.
 */
public interface DeviceCode {
    /**
     * Returns the text of each header file, by file name. An scoll component provides {@code oshmem_scoll.cuh}, which
     * replaces the transport's file of that name.
     */
    Map<String, String> headers();

    /**
     * Returns the name of a symbol that these headers define. The runtime refuses a module that uses the header but
     * lacks this symbol. Change the name whenever the code's layout of memory changes, so that modules built with the
     * old headers are refused.
     */
    String marker();

    /**
     * For an scoll component, returns the bytes of GPU memory that its code needs on each member of a team. The memory
     * starts as zeros.
     *
     * @param nPes the number of members
     */
    default long teamScratchBytes(int nPes) {
        return 0;
    }

    /**
     * For an scoll component, returns up to 5 values that are stored with each team for its code to read, such as the
     * values of its parameters.
     */
    default long[] teamTuning() {
        return new long[0];
    }
}
