package org.oshmem.spml.cuda.driver;

/** Marks a place in a stream, so that the host can tell when the work before it has finished. */
public final class CudaEvent {
    private final long handle;

    public CudaEvent(CudaContext context) {
        context.makeCurrent();
        handle = CudaContext.newEvent();
    }

    public void record(long stream) {
        Driver.check(Driver.cuEventRecord(handle, stream), "cuEventRecord");
    }

    public boolean hasPassed() {
        return Driver.isDone(Driver.cuEventQuery(handle), "work on the GPU");
    }

    public void destroy() {
        Driver.check(Driver.cuEventDestroy_v2(handle), "cuEventDestroy");
    }
}
