package org.oshmem.mca;

/** The values of one component's parameters, which the runtime has already parsed and checked. Do not implement it. */
public interface Settings {
    /**
     * Returns the value that the user gave a parameter, or else its default.
     *
     * @throws McaException if the component does not list the parameter in {@link Component#parameters}
     */
    <T> T get(Param<T> param);
}
