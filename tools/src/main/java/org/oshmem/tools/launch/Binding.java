package org.oshmem.tools.launch;

/** The values of {@code --bind-to}. */
public enum Binding {
    /** Each PE's thread has a core. Its JVM's compiler and collector have that core's NUMA node. */
    CORE,
    /** Each PE has a NUMA node. */
    NUMA,
    /** The kernel places the PEs. */
    NONE
}
