package org.oshmem.device;

import org.oshmem.Allocator;
import org.oshmem.ElementType;
import org.oshmem.Shmem;
import org.oshmem.ShmemException;
import org.oshmem.Span;
import org.oshmem.Team;

/** A PE's GPU, from {@link Shmem#device}. Its arrays go to the same calls as host arrays, {@link Shmem#free} too. */
public interface Device extends Allocator {
    /** The product's name. */
    String name();

    /** The GPU's number among those that this process sees. */
    int ordinal();

    /** The {@code CUcontext}. It is the GPU's primary context, which the CUDA runtime and its libraries use too. */
    long context();

    /**
     * Makes a stream. Not collective. The job closes any that are left open.
     *
     * @throws ShmemException if the process has as many as the GPU can run independently
     */
    DeviceStream createStream();

    /**
     * Uses another library's {@code CUstream} or {@code cudaStream_t}. Not collective. Closing the result leaves that
     * stream alive; close it before its owner destroys the stream.
     *
     * @throws ShmemException if the stream is in another context, or another PE has wrapped it
     */
    DeviceStream wrapStream(long handle);

    /**
     * A view of another library's memory on this GPU, which must stay allocated while the view is used. Not collective.
     * It is not symmetric, so it serves where a call takes a {@link Span}.
     *
     * @throws IllegalArgumentException unless the elements are aligned and lie in one allocation on this GPU
     */
    <T> Span<T> wrap(ElementType<T> type, long address, long count);

    /** {@link #wrap} for bytes. */
    default Span<Byte> wrapBytes(long address, long count) {
        return wrap(ElementType.BYTE, address, count);
    }

    /** {@link #wrap} for shorts. */
    default Span<Short> wrapShorts(long address, long count) {
        return wrap(ElementType.SHORT, address, count);
    }

    /** {@link #wrap} for ints. */
    default Span<Integer> wrapInts(long address, long count) {
        return wrap(ElementType.INT, address, count);
    }

    /** {@link #wrap} for longs. */
    default Span<Long> wrapLongs(long address, long count) {
        return wrap(ElementType.LONG, address, count);
    }

    /** {@link #wrap} for floats. */
    default Span<Float> wrapFloats(long address, long count) {
        return wrap(ElementType.FLOAT, address, count);
    }

    /** {@link #wrap} for doubles. */
    default Span<Double> wrapDoubles(long address, long count) {
        return wrap(ElementType.DOUBLE, address, count);
    }

    /**
     * Compiles CUDA C++, which may include {@code "oshmem.cuh"}, and {@linkplain #load loads} it. The machine code is
     * cached on disk.
     *
     * @throws ShmemException on every PE, with the compiler's messages, if any PE's source does not compile
     */
    default DeviceModule compile(String source) {
        return compile("kernel.cu", source);
    }

    /** {@link #compile(String)}, with the file name that the compiler's messages give. */
    DeviceModule compile(String name, String source);

    /**
     * Loads a cubin, fatbin or PTX from {@code nvcc}. Collective on the world team, though PEs may load different code:
     * loading waits for every running kernel, so it first waits for all PEs' streams. PTX runs fastest where all peers
     * are mapped, since the code for other peers is then dropped.
     *
     * @throws ShmemException on every PE if any cannot load its code, or it was built with headers that do not fit
     */
    DeviceModule load(byte[] image);

    /** The bits of a team's {@code oshmem::Team}, for passing many in an array. Good until the team is closed. */
    long handleOf(Team team);
}
