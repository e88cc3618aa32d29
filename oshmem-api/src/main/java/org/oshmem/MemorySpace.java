package org.oshmem;

/**
 * The kind of memory that holds an array. It is not an enum because later releases may add kinds; compare with
 * {@code ==}.
 */
public final class MemorySpace {
    /** Main memory. */
    public static final MemorySpace HOST = new MemorySpace("host");

    /** A GPU's memory. */
    public static final MemorySpace DEVICE = new MemorySpace("device");

    private final String name;

    private MemorySpace(String name) {
        this.name = name;
    }

    @Override
    public String toString() {
        return name;
    }
}
