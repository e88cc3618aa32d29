package org.oshmem.device;

/** Kernels that one PE has loaded. They last as long as the job. */
public interface DeviceModule {
    /**
     * A {@code __global__} function that is declared {@code extern "C"}, or any by its mangled name.
     *
     * @throws IllegalArgumentException with the names that there are, if none is this
     */
    DeviceKernel kernel(String name);
}
