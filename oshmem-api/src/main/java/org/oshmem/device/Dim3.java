package org.oshmem.device;

/**
 * The size of a grid in blocks, or of a block in threads, like CUDA's {@code dim3}. Give 1 for a dimension that is not
 * used.
 */
public record Dim3(int x, int y, int z) {
    /**
     * Makes a size.
     *
     * @throws IllegalArgumentException if any extent is less than 1
     */
    public Dim3 {
        if (x < 1 || y < 1 || z < 1) {
            throw new IllegalArgumentException(
                    "a grid or block of " + x + " x " + y + " x " + z + "; each extent must be at least 1");
        }
    }
}
