package org.oshmem.spml.cuda.compile;

import java.util.List;
import java.util.ServiceLoader;

/** A service by which a module above this one names its kernels, so that they compile while the GPU is being opened. */
public interface ExpectedSources {
    List<KernelSource> sources();

    /** Those of all installed modules. */
    static List<KernelSource> all() {
        return ServiceLoader.load(ExpectedSources.class, ExpectedSources.class.getClassLoader()).stream()
                .flatMap(provider -> provider.get().sources().stream())
                .toList();
    }
}
