package org.oshmem.spml.cuda.driver;

import org.oshmem.spml.cuda.compile.KernelCache;
import org.oshmem.spml.cuda.compile.KernelSource;

/** The driver's handles of the kernels in {@code memory.cu} and {@code exchange.cu}, loaded into one context. */
public record BuiltIns(
        long fill,
        long copyBlocks,
        long putSignal,
        long awaitSignal,
        long exchangeFew,
        long exchangeMany,
        long upload) {
    static final KernelSource MEMORY = KernelSource.builtIn("memory.cu");
    static final KernelSource EXCHANGE = KernelSource.builtIn("exchange.cu", "exchange.cuh");

    public static BuiltIns load(CudaContext context, KernelCache cache) {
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
