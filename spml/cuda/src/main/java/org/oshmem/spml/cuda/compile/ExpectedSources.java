package org.oshmem.spml.cuda.compile;

import java.util.List;
import java.util.ServiceLoader;

/**
 * A service by which a module above this one names its kernels. They compile while the GPU is being opened, and are loaded
 * before any kernel runs, even if only a later team will need them.
 */
public interface ExpectedSources {
    record Kernel(KernelSource source, String name) {}

    List<Kernel> kernels();

    /** Those of all installed modules. */
    static List<Kernel> all() {
        return ServiceLoader.load(ExpectedSources.class, ExpectedSources.class.getClassLoader()).stream()
                .flatMap(provider -> provider.get().kernels().stream())
                .toList();
    }
}
