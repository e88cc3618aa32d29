package org.oshmem.mca;

import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import org.oshmem.ShmemException;

/**
 * What all plugins have in common. A plugin implements one of the subinterfaces in {@link org.oshmem.spi}, and is found
 * by {@link ServiceLoader}.
 *
 * <p>Each PE makes its own instance of every installed component, even of those that it will not use, and so does
 * {@code oshmem info}. The constructor must therefore be cheap, and must not load a native library.
 */
public interface Component {
    /**
     * Returns the name by which users select the component, as in {@code --mca scoll NAME}. It consists of lower-case
     * letters and digits, starts with a letter, is unique within its framework, and is not {@code base}.
     */
    String name();

    /**
     * Returns the component's parameters. Users set one by the full name {@code FRAMEWORK_COMPONENT_NAME}. Only those
     * that are listed here can be read from {@link Settings}.
     */
    default List<Param<?>> parameters() {
        return List.of();
    }

    /**
     * Returns the checks that {@code oshmem doctor} runs for this component: one for each library or device that it
     * needs. This method itself must load nothing.
     *
     * @return the checks, by a short name for what each one looks for. A check loads its library or finds its device,
     *     and returns one line that says what it found. Otherwise it throws a {@link ShmemException} that says what is
     *     missing and how to get it. It must not open a network port.
     */
    default Map<String, Supplier<String>> probes(Settings settings) {
        return Map.of();
    }
}
