package org.oshmem.mca;

import java.util.List;
import java.util.ServiceLoader;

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
}
