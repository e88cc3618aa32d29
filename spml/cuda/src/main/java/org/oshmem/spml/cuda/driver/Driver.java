package org.oshmem.spml.cuda.driver;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.Structure;
import org.oshmem.ShmemException;

/** The CUDA driver's functions and constants, as {@code cuda.h} names them. Handles and addresses are longs. */
public final class Driver {
    public static final int CUDA_SUCCESS = 0;
    static final int CUDA_ERROR_NOT_INITIALIZED = 3;
    static final int CUDA_ERROR_INVALID_VALUE = 1;
    static final int CUDA_ERROR_OUT_OF_MEMORY = 2;
    public static final int CUDA_ERROR_NOT_FOUND = 500;
    public static final int CUDA_ERROR_NOT_READY = 600;
    static final int CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED = 704;
    static final int CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED = 2;
    static final int CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED = 3;
    public static final int CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0;
    public static final int CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3;
    public static final int CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8;
    public static final int CU_LIMIT_STACK_SIZE = 0;
    static final int CU_MEMORYTYPE_DEVICE = 2;
    static final int CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2;
    static final int CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9;
    static final int CU_POINTER_ATTRIBUTE_RANGE_START_ADDR = 11;
    static final int CU_POINTER_ATTRIBUTE_RANGE_SIZE = 12;
    public static final int CU_STREAM_CAPTURE_MODE_RELAXED = 2;
    public static final int CU_STREAM_CAPTURE_STATUS_NONE = 0;
    public static final int CU_STREAM_MEM_OP_WAIT_VALUE_64 = 4;
    public static final int CU_STREAM_MEM_OP_WRITE_VALUE_64 = 5;
    static final int CU_STREAM_WAIT_VALUE_GEQ = 0;
    static final int CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16;
    static final int CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75;
    static final int CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76;
    static final int CU_DEVICE_ATTRIBUTE_MPS_ENABLED = 133;
    public static final int CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WRITES_ORDERING = 118;
    public static final int CU_GPU_DIRECT_RDMA_WRITES_ORDERING_OWNER = 100;
    public static final int CU_MEMHOSTREGISTER_PORTABLE = 1;
    public static final int CU_MEMHOSTREGISTER_DEVICEMAP = 2;
    public static final int CU_MEMHOSTREGISTER_IOMEMORY = 4;
    static final int CU_STREAM_NON_BLOCKING = 1;
    static final int CU_EVENT_DISABLE_TIMING = 2;
    public static final int CU_MEMHOSTALLOC_DEVICEMAP = 2;
    static final int CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS = 1;
    static final int CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION = 6;
    public static final int CU_IPC_HANDLE_SIZE = 64;

    /** {@code CUipcMemHandle}, which the driver takes by value. */
    @Structure.FieldOrder("reserved")
    public static final class IpcHandle extends Structure implements Structure.ByValue {
        public byte[] reserved = new byte[CU_IPC_HANDLE_SIZE];

        public IpcHandle() {}
    }

    private Driver() {}

    static void bind() {
        try {
            Native.register(Driver.class, NativeLibrary.getInstance("libcuda.so.1"));
        } catch (LinkageError e) {
            boolean missing = String.valueOf(e.getMessage()).contains("Unable to load library");
            throw new ShmemException(
                    missing
                            ? "the NVIDIA driver's libcuda.so.1 was not found; this machine has no NVIDIA GPU, or no driver for it"
                            : "the NVIDIA driver's libcuda.so.1 cannot be used: " + e,
                    e);
        }
    }

    /** Throws unless {@code status} is success. */
    public static void check(int status, String call) {
        if (status != CUDA_SUCCESS) {
            long[] name = new long[1];
            long[] text = new long[1];
            boolean known =
                    cuGetErrorName(status, name) == CUDA_SUCCESS && cuGetErrorString(status, text) == CUDA_SUCCESS;
            throw new ShmemException(call + " failed: "
                    + (known
                            ? new Pointer(text[0]).getString(0) + " (" + new Pointer(name[0]).getString(0) + ")"
                            : "CUDA error " + status));
        }
    }

    /** For a query: false if the work has not finished. */
    public static boolean isDone(int status, String call) {
        if (status == CUDA_ERROR_NOT_READY) {
            return false;
        }
        check(status, call);
        return true;
    }

    static native int cuGetErrorName(int status, long[] name);

    static native int cuGetErrorString(int status, long[] text);

    static native int cuInit(int flags);

    static native int cuDriverGetVersion(int[] version);

    static native int cuDeviceGetCount(int[] count);

    static native int cuDeviceGetP2PAttribute(int[] value, int attribute, int from, int to);

    static native int cuDeviceGet(int[] device, int ordinal);

    static native int cuDeviceGetName(byte[] name, int length, int device);

    static native int cuDeviceGetPCIBusId(byte[] address, int length, int device);

    static native int cuDeviceGetUuid_v2(byte[] uuid, int device);

    static native int cuDeviceGetAttribute(int[] value, int attribute, int device);

    static native int cuDevicePrimaryCtxRetain(long[] context, int device);

    static native int cuCtxGetCurrent(long[] context);

    static native int cuCtxSetCurrent(long context);

    static native int cuCtxEnablePeerAccess(long peer, int flags);

    public static native int cuCtxGetLimit(long[] value, int limit);

    public static native int cuCtxSetLimit(int limit, long value);

    static native int cuPointerGetAttribute(long[] value, int attribute, long address);

    public static native int cuMemGetInfo_v2(long[] free, long[] total);

    public static native int cuMemAlloc_v2(long[] address, long bytes);

    public static native int cuMemFree_v2(long address);

    public static native int cuMemHostAlloc(long[] address, long bytes, int flags);

    public static native int cuMemFreeHost(long address);

    public static native int cuMemHostRegister_v2(long address, long bytes, int flags);

    public static native int cuMemHostGetDevicePointer_v2(long[] onDevice, long address, int flags);

    public static native int cuMemHostUnregister(long address);

    public static native int cuMemcpyAsync(long dest, long source, long bytes, long stream);

    static native int cuIpcGetMemHandle(byte[] handle, long address);

    static native int cuIpcOpenMemHandle_v2(long[] address, IpcHandle handle, int flags);

    static native int cuIpcCloseMemHandle(long address);

    static native int cuStreamCreate(long[] stream, int flags);

    static native int cuStreamGetCtx(long stream, long[] context);

    public static native int cuStreamBatchMemOp_v2(long stream, int count, long operations, int flags);

    public static native int cuStreamIsCapturing(long stream, long status);

    public static native int cuStreamBeginCapture_v2(long stream, int mode);

    public static native int cuStreamEndCapture(long stream, long[] graph);

    public static native int cuGraphInstantiateWithFlags(long[] executable, long graph, long flags);

    public static native int cuGraphGetNodes(long graph, long nodes, long[] count);

    public static native int cuGraphUpload(long executable, long stream);

    public static native int cuGraphLaunch(long executable, long stream);

    static native int cuGraphExecDestroy(long executable);

    public static native int cuGraphDestroy(long graph);

    public static native int cuStreamQuery(long stream);

    public static native int cuStreamWaitEvent(long stream, long event, int flags);

    static native int cuEventCreate(long[] event, int flags);

    static native int cuEventDestroy_v2(long event);

    public static native int cuEventRecord(long event, long stream);

    public static native int cuEventQuery(long event);

    public static native int cuModuleLoadData(long[] module, byte[] image);

    public static native int cuModuleUnload(long module);

    public static native int cuModuleGetGlobal_v2(long[] address, long[] bytes, long module, String name);

    public static native int cuFuncGetAttribute(int[] value, int attribute, long function);

    public static native int cuFuncSetAttribute(long function, int attribute, int value);

    public static native int cuModuleGetFunction(long[] function, long module, String name);

    public static native int cuOccupancyMaxActiveBlocksPerMultiprocessor(
            int[] blocks, long function, int threads, long sharedBytes);

    public static native int cuLaunchKernelEx(long config, long function, long parameters, long extra);
}
