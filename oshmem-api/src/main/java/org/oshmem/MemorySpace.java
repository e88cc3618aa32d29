package org.oshmem;

/** Where memory lies. More spaces may be added; compare with {@code ==}. */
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
