package org.oshmem.spml.cuda;

/** The kernels of {@code memory.cu} and {@code exchange.cu}, as functions of a context. */
record BuiltIns(
        long fill,
        long copyBlocks,
        long putSignal,
        long awaitSignal,
        long exchangeFew,
        long exchangeMany,
        long upload) {
    static final KernelSource MEMORY = KernelSource.read(KernelSource::ownResource, "memory.cu");
    static final KernelSource EXCHANGE = KernelSource.read(KernelSource::ownResource, "exchange.cu", "exchange.cuh");

    static BuiltIns load(CudaContext context, KernelCache cache) {
        return new BuiltIns(
                context.function(MEMORY, "fill", cache),
                context.function(MEMORY, "copy_blocks", cache),
                context.function(MEMORY, "put_signal", cache),
                context.function(MEMORY, "await_signal", cache),
                context.function(EXCHANGE, "exchange_few", cache),
                context.function(EXCHANGE, "exchange_many", cache),
                context.function(EXCHANGE, "upload", cache));
    }
}
