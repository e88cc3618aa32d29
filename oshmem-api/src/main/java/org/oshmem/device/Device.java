package org.oshmem.device;

import org.oshmem.Allocator;
import org.oshmem.ElementType;
import org.oshmem.Shmem;
import org.oshmem.ShmemException;
import org.oshmem.Span;
import org.oshmem.Team;

/**
 * A PE's GPU, which {@link Shmem#device} returns. As an {@link Allocator} it makes symmetric arrays in the GPU's
 * memory. Puts, gets, collectives, messages and {@link Shmem#free} take those arrays just as they take host arrays. The
 * host's atomics, waits and locks do not.
 */
public interface Device extends Allocator {
    /** Returns the GPU's product name, as the driver gives it. */
    String name();

    /** Returns the GPU's number, from 0, among those that this process can see. */
    int ordinal();

    /**
     * Returns the {@code CUcontext} handle. It is the GPU's primary context, which the CUDA runtime and its libraries
     * use too.
     */
    long context();

    /**
     * Makes a stream. Not collective. {@link Shmem#close} closes any streams that are still open.
     *
     * @throws ShmemException if the process already has as many streams as the GPU can run independently
     */
    DeviceStream createStream();

    /**
     * Lets this library enqueue work on another library's stream. Not collective. Closing the result does not destroy
     * the underlying stream, and must be done before that stream's owner destroys it.
     *
     * @param handle a {@code CUstream} or {@code cudaStream_t}
     * @throws ShmemException if the stream belongs to another CUDA context, or another PE has wrapped it
     */
    DeviceStream wrapStream(long handle);

    /**
     * Returns a view of memory that another library has allocated on this GPU. Not collective. The view is not
     * symmetric, so it can be used only where a call takes a {@link Span}, such as the local side of a put or a
     * message. The memory must stay allocated while the view is in use.
     *
     * @param address the device address of the first element
     * @param count the number of elements
     * @throws IllegalArgumentException if the address is not a multiple of the element size, or the elements do not all
     *     lie in one allocation on this GPU
     */
    <T> Span<T> wrap(ElementType<T> type, long address, long count);

    /** Returns a view of {@code count} bytes of another library's memory: see {@link #wrap}. */
    default Span<Byte> wrapBytes(long address, long count) {
        return wrap(ElementType.BYTE, address, count);
    }

    /** Returns a view of {@code count} shorts of another library's memory: see {@link #wrap}. */
    default Span<Short> wrapShorts(long address, long count) {
        return wrap(ElementType.SHORT, address, count);
    }

    /** Returns a view of {@code count} ints of another library's memory: see {@link #wrap}. */
    default Span<Integer> wrapInts(long address, long count) {
        return wrap(ElementType.INT, address, count);
    }

    /** Returns a view of {@code count} longs of another library's memory: see {@link #wrap}. */
    default Span<Long> wrapLongs(long address, long count) {
        return wrap(ElementType.LONG, address, count);
    }

    /** Returns a view of {@code count} floats of another library's memory: see {@link #wrap}. */
    default Span<Float> wrapFloats(long address, long count) {
        return wrap(ElementType.FLOAT, address, count);
    }

    /** Returns a view of {@code count} doubles of another library's memory: see {@link #wrap}. */
    default Span<Double> wrapDoubles(long address, long count) {
        return wrap(ElementType.DOUBLE, address, count);
    }

    /**
     * Compiles CUDA C++ with NVRTC and loads it. Like {@link #load}, it is collective on the world team. The machine
     * code is cached on disk, so a later run with the same source does not compile it again.
     *
     * @param source the program's text, which may include {@code "oshmem.cuh"}
     * @throws ShmemException on every PE, with the compiler's messages, if any PE's source does not compile
     */
    default DeviceModule compile(String source) {
        return compile("kernel.cu", source);
    }

    /**
     * Like {@link #compile(String)}, with a file name for the source.
     *
     * @param name what the compiler's messages call the source; no file of that name is read
     */
    DeviceModule compile(String name, String source);

    /**
     * Loads code that {@code nvcc} has built. The call is collective on the world team, though PEs may load different
     * code. The reason is that the driver waits for every running kernel when it loads code, so the library first waits
     * for all PEs' streams.
     *
     * <p>Prefer PTX. In a job whose kernels reach all PEs' memory directly, the library removes the code for the
     * network from PTX, which makes the kernels faster; it cannot do so for machine code.
     *
     * @param image the contents of a cubin, fatbin or PTX file
     * @throws ShmemException on every PE, if any PE cannot load its code or that code was built with headers that do
     *     not match this job's components
     */
    DeviceModule load(byte[] image);

    /**
     * Returns the 64 bits that a kernel sees as an {@code oshmem::Team}. Store them in a device array to give a kernel
     * many teams; a single team can be passed to {@link DeviceKernel#launch} directly.
     *
     * @param team an open team of this PE. The handle is valid until the team is closed.
     */
    long handleOf(Team team);
}
