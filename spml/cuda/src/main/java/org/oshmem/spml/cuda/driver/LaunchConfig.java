package org.oshmem.spml.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.oshmem.device.Dim3;

/** A {@code CUlaunchConfig}, followed by its one {@code CUlaunchAttribute}. */
public final class LaunchConfig {
    static final long GRID_X = 0;
    static final long GRID_Y = 4;
    static final long GRID_Z = 8;
    static final long BLOCK_X = 12;
    static final long BLOCK_Y = 16;
    static final long BLOCK_Z = 20;
    static final long SHARED_BYTES = 24;
    static final long STREAM = 32;
    static final long ATTRIBUTES = 40;
    static final long ATTRIBUTE_COUNT = 48;
    static final long BYTES = 56;
    static final long ATTRIBUTE_VALUE = 8;
    static final long ATTRIBUTE_BYTES = 72;

    private final MemorySegment config = Arena.ofAuto().allocate(BYTES + ATTRIBUTE_BYTES, Long.BYTES);

    /**
     * With {@code overlap}, a kernel may start while the one before it is ending (programmatic dependent launch). It
     * must then call {@code follow_stream} before it touches memory.
     */
    public LaunchConfig(boolean overlap) {
        for (long dimension : new long[] {GRID_Y, GRID_Z, BLOCK_Y, BLOCK_Z}) {
            config.set(JAVA_INT, dimension, 1);
        }
        config.set(JAVA_LONG, ATTRIBUTES, config.address() + BYTES);
        config.set(JAVA_INT, ATTRIBUTE_COUNT, overlap ? 1 : 0);
        config.set(JAVA_INT, BYTES, Driver.CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
        config.set(JAVA_INT, BYTES + ATTRIBUTE_VALUE, 1);
    }

    public long fill(long stream, Dim3 grid, Dim3 block, int sharedBytes) {
        config.set(JAVA_INT, GRID_Y, grid.y());
        config.set(JAVA_INT, GRID_Z, grid.z());
        config.set(JAVA_INT, BLOCK_Y, block.y());
        config.set(JAVA_INT, BLOCK_Z, block.z());
        config.set(JAVA_INT, SHARED_BYTES, sharedBytes);
        return fill(stream, grid.x(), block.x());
    }

    /** Returns the struct's address, which is good while this object is reachable. */
    public long fill(long stream, int blocks, int threads) {
        config.set(JAVA_INT, GRID_X, blocks);
        config.set(JAVA_INT, BLOCK_X, threads);
        config.set(JAVA_LONG, STREAM, stream);
        return config.address();
    }
}
