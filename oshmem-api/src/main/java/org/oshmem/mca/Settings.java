package org.oshmem.mca;

/** The values of one component's parameters. Not for implementing. */
public interface Settings {
    /** The value of a parameter that the component lists in {@link Component#parameters}. */
    <T> T get(Param<T> param);
}
