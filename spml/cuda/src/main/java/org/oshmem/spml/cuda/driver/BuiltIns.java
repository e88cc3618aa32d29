package org.oshmem.spml.cuda.driver;

import java.util.List;
import org.oshmem.spml.cuda.compile.ExpectedSources;
import org.oshmem.spml.cuda.compile.KernelCache;
import org.oshmem.spml.cuda.compile.KernelSource;

/** The driver's handles of the kernels in {@code memory.cu} and {@code exchange.cu}, loaded into one context. */
public final class BuiltIns {
    static final KernelSource MEMORY = KernelSource.builtIn("memory.cu");
    private static final KernelSource EXCHANGE = KernelSource.builtIn("exchange.cu", "exchange.cuh");

    // Its two large kernels take seconds each to compile, so they are compiled side by side.
    private static final KernelSource FEW = EXCHANGE.defining("WITHOUT_MANY");
    private static final KernelSource MANY = EXCHANGE.defining("WITHOUT_FEW");

    public static final List<KernelSource> SOURCES = List.of(MEMORY, FEW, MANY);

    private final CudaContext context;
    private final KernelCache cache;
    private final long fill;
    private final long copyBlocks;
    private final long putSignal;
    private final long awaitSignal;
    private volatile long exchangeFew;
    private volatile long exchangeMany;
    private volatile long upload;

    /** Loads {@code memory.cu}. The other goes on compiling while the device is opened. */
    public BuiltIns(CudaContext context, KernelCache cache) {
        this.context = context;
        this.cache = cache;
        context.prepare(SOURCES, cache);
        fill = context.function(MEMORY, "fill", cache);
        copyBlocks = context.function(MEMORY, "copy_blocks", cache);
        putSignal = context.function(MEMORY, "put_signal", cache);
        awaitSignal = context.function(MEMORY, "await_signal", cache);
    }

    /** Loads {@code exchange.cu} and the other modules' kernels. The first call must come before any kernel can wait for this PE. */
    public synchronized void loadTheRest() {
        if (upload == 0) {
            List<ExpectedSources.Kernel> others = ExpectedSources.all();
            context.prepare(others.stream().map(ExpectedSources.Kernel::source).toList(), cache);
            others.forEach(kernel -> context.function(kernel.source(), kernel.name(), cache));
            exchangeFew = context.function(FEW, "exchange_few", cache);
            exchangeMany = context.function(MANY, "exchange_many", cache);
            upload = context.function(MANY, "upload", cache);
        }
    }

    public long fill() {
        return fill;
    }

    public long copyBlocks() {
        return copyBlocks;
    }

    public long putSignal() {
        return putSignal;
    }

    public long awaitSignal() {
        return awaitSignal;
    }

    public long exchangeFew() {
        return exchangeFew;
    }

    public long exchangeMany() {
        return exchangeMany;
    }

    public long upload() {
        return upload;
    }
}
