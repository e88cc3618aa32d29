package org.oshmem.mca;

import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import org.oshmem.ShmemException;

/**
 * A plugin of one framework, found by {@link ServiceLoader}. Each PE makes its own instance, and so does
 * {@code oshmem info}: the constructor must be cheap and load no native library.
 */
public interface Component {
    /** The name that {@code --mca FRAMEWORK} lists: lower-case letters and digits, and not {@code base}. */
    String name();

    /** The parameters, which users set as {@code FRAMEWORK_COMPONENT_NAME}. */
    default List<Param<?>> parameters() {
        return List.of();
    }

    /**
     * What {@code oshmem doctor} checks for this component: the libraries and devices that it needs, each under a short
     * name. A probe loads its part and says in a line what it found, or throws a {@link ShmemException} that says what
     * is missing and how to get it. It opens no network port, and this method itself loads nothing.
     */
    default Map<String, Supplier<String>> probes(Settings settings) {
        return Map.of();
    }
}
