package org.oshmem.spml.cuda.driver;

/**
 * CUDA IPC, by which a process maps an allocation of another. A process cannot open a handle of its own.
 *
 * <p>Opening and closing take turns. Two PEs of one process that opened a handle at once have been refused with
 * {@code CUDA_ERROR_ALREADY_MAPPED}.
 */
public final class Ipc {
    private Ipc() {}

    public static byte[] handleOf(CudaContext context, long allocation) {
        byte[] handle = new byte[Driver.CU_IPC_HANDLE_SIZE];
        context.makeCurrent();
        Driver.check(Driver.cuIpcGetMemHandle(handle, allocation), "cuIpcGetMemHandle");
        return handle;
    }

    /** Returns the allocation's address here. The driver counts how often a context has opened it. */
    public static synchronized long open(CudaContext context, byte[] handle) {
        Driver.IpcHandle byValue = new Driver.IpcHandle();
        byValue.reserved = handle;
        long[] address = new long[1];
        context.makeCurrent();
        Driver.check(
                Driver.cuIpcOpenMemHandle_v2(address, byValue, Driver.CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS),
                "cuIpcOpenMemHandle");
        return address[0];
    }

    public static synchronized void close(CudaContext context, long address) {
        context.makeCurrent();
        Driver.check(Driver.cuIpcCloseMemHandle(address), "cuIpcCloseMemHandle");
    }
}
