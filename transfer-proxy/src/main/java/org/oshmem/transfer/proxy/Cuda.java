package org.oshmem.transfer.proxy;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.oshmem.ShmemException;
import org.oshmem.spi.Gpu;

/**
 * The few calls of CUDA's driver that the proxy needs beyond {@link Gpu.Stream}. An instance is for one thread at a
 * time, for which a call of a stream or of the port has made the GPU's context current. The names of constants are
 * those of {@code cuda.h}.
 */
final class Cuda {
    static final int CU_MEMORYTYPE_HOST = 1;
    static final int CU_MEMORYTYPE_DEVICE = 2;
    static final int CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2;
    static final int CU_POINTER_ATTRIBUTE_HOST_POINTER = 4;
    static final int CU_POINTER_ATTRIBUTE_IS_MANAGED = 8;
    static final int CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9;
    static final int CU_POINTER_ATTRIBUTE_RANGE_START_ADDR = 11;
    static final int CU_POINTER_ATTRIBUTE_RANGE_SIZE = 12;
    static final int CU_EVENT_DISABLE_TIMING = 2;
    static final int CUDA_SUCCESS = 0;
    static final int CUDA_ERROR_NOT_READY = 600;

    // A CUDA_MEMCPY2D.
    static final long ROWS_BYTES = 128;
    static final long SOURCE_TYPE = 16;
    static final long SOURCE_HOST = 24;
    static final long SOURCE_PITCH = 48;
    static final long DEST_TYPE = 72;
    static final long DEST_DEVICE = 88;
    static final long DEST_PITCH = 104;
    static final long WIDTH = 112;
    static final long HEIGHT = 120;

    private static final String DRIVER = "libcuda.so.1";

    private static final class Needed {
        static {
            Native.register(Needed.class, NativeLibrary.getInstance(DRIVER));
        }

        static native int cuPointerGetAttribute(long value, int attribute, long address);

        static native int cuEventCreate(long made, int flags);

        static native int cuEventRecord(long event, long stream);

        static native int cuEventQuery(long event);

        static native int cuEventDestroy_v2(long event);
    }

    /** These only save time. */
    private static final class Wanted {
        static final boolean IS_BOUND = bind();

        private static boolean bind() {
            try {
                Native.register(Wanted.class, NativeLibrary.getInstance(DRIVER));
                return true;
            } catch (LinkageError _) {
                return false;
            }
        }

        static native int cuStreamWriteValue32_v2(long stream, long address, int value, int flags);

        static native int cuStreamWriteValue64_v2(long stream, long address, long value, int flags);

        static native int cuMemcpy2DAsync_v2(long copy, long stream);
    }

    private static final class Libc {
        static {
            Native.register(Libc.class, NativeLibrary.getProcess());
        }

        static native long memcpy(long dest, long source, long bytes);
    }

    private final MemorySegment word = Arena.ofAuto().allocate(JAVA_LONG);
    private final List<Long> events = new ArrayList<>();
    private final MemorySegment rows = Arena.ofAuto().allocate(ROWS_BYTES, Long.BYTES);

    Cuda() {
        rows.set(JAVA_INT, SOURCE_TYPE, CU_MEMORYTYPE_HOST);
        rows.set(JAVA_INT, DEST_TYPE, CU_MEMORYTYPE_DEVICE);
    }

    /** Whether the driver has what {@link #uploadWord} and {@link #uploadRows} need. */
    static boolean hasUploads() {
        return Wanted.IS_BOUND;
    }

    /** The driver's own copy within the host would first wait for the stream. */
    static void copyOnHost(long dest, long source, long bytes) {
        var _ = Libc.memcpy(dest, source, bytes);
    }

    /** 0 for an address that the driver does not know. */
    long attribute(int attribute, long address) {
        word.set(JAVA_LONG, 0, 0); // some attributes fill only the low half
        int status = Needed.cuPointerGetAttribute(word.address(), attribute, address);
        return status == CUDA_SUCCESS ? word.get(JAVA_LONG, 0) : 0;
    }

    long createEvent() {
        check(Needed.cuEventCreate(word.address(), CU_EVENT_DISABLE_TIMING), "cuEventCreate");
        events.add(word.get(JAVA_LONG, 0));
        return events.getLast();
    }

    static void record(long event, Gpu.Stream stream) {
        check(Needed.cuEventRecord(event, stream.handle()), "cuEventRecord");
    }

    /** Whether the work before the event has finished. Its writes are then visible to the host and to kernels. */
    static boolean hasPassed(long event) {
        int status = Needed.cuEventQuery(event);
        if (status != CUDA_ERROR_NOT_READY) {
            check(status, "work on the GPU");
        }
        return status == CUDA_SUCCESS;
    }

    /** An event that cannot be destroyed has gone with its context. */
    void destroyEvents() {
        events.forEach(Needed::cuEventDestroy_v2);
        events.clear();
    }

    /**
     * Reads 4 or 8 bytes of host memory now, and enqueues their store to the GPU, behind the stream's earlier writes.
     */
    void uploadWord(Gpu.Stream stream, long dest, long source, long width) {
        copyOnHost(word.address(), source, width);
        check(
                width == Long.BYTES
                        ? Wanted.cuStreamWriteValue64_v2(stream.handle(), dest, word.get(JAVA_LONG, 0), 0)
                        : Wanted.cuStreamWriteValue32_v2(stream.handle(), dest, word.get(JAVA_INT, 0), 0),
                "cuStreamWriteValue");
    }

    /** Enqueues a copy to the GPU of rows that start {@code pitch} bytes apart on both sides. */
    void uploadRows(Gpu.Stream stream, long dest, long source, long width, long pitch, long count) {
        rows.set(JAVA_LONG, SOURCE_HOST, source);
        rows.set(JAVA_LONG, SOURCE_PITCH, pitch);
        rows.set(JAVA_LONG, DEST_DEVICE, dest);
        rows.set(JAVA_LONG, DEST_PITCH, pitch);
        rows.set(JAVA_LONG, WIDTH, width);
        rows.set(JAVA_LONG, HEIGHT, count);
        check(Wanted.cuMemcpy2DAsync_v2(rows.address(), stream.handle()), "cuMemcpy2DAsync");
    }

    private static void check(int status, String call) {
        if (status != CUDA_SUCCESS) {
            throw new ShmemException(call + " failed: CUDA error " + status);
        }
    }
}
