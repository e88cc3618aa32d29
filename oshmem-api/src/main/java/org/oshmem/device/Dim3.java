package org.oshmem.device;

/** The size of a grid or a block. Each extent is at least 1. */
public record Dim3(int x, int y, int z) {
    /** Checks the extents. */
    public Dim3 {
        if (x < 1 || y < 1 || z < 1) {
            throw new IllegalArgumentException(
                    "a grid or block of " + x + " x " + y + " x " + z + "; each extent must be at least 1");
        }
    }
}
