package org.oshmem.device;

/**
 * The kernels that one PE has loaded with {@link Device#compile} or {@link Device#load}. They stay loaded until the job
 * ends.
 */
public interface DeviceModule {
    /**
     * Looks up a {@code __global__} function. Not collective.
     *
     * @param name its plain name if it is declared {@code extern "C"}, and otherwise its mangled name
     * @throws IllegalArgumentException if the module has no such kernel. The message lists those that it has.
     */
    DeviceKernel kernel(String name);
}
