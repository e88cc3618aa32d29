package org.oshmem.spml.cuda;

import static org.oshmem.spml.cuda.driver.Driver.check;

import com.sun.jna.Pointer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.oshmem.ShmemException;
import org.oshmem.spi.GpuKernels;
import org.oshmem.spml.cuda.compile.ModuleImage;
import org.oshmem.spml.cuda.driver.CudaContext;
import org.oshmem.spml.cuda.driver.Driver;
import org.oshmem.spml.cuda.driver.Introspection;

/**
 * A user's compiled code. Each PE loads its own copy, so that PEs which are threads do not share its {@code __device__}
 * variables.
 */
final class CudaModule implements GpuKernels.Module {
    private static final String USES_HEADER = "oshmem_header";

    private final CudaContext context;
    private final long handle;
    private final Map<String, GpuKernels.Kernel> kernels = new HashMap<>();

    /** {@code image} ends in a NUL. */
    CudaModule(CudaFunction.Environment environment, byte[] image, List<String> markers) {
        this.context = environment.context();
        ModuleImage.check(image);
        Introspection.bind();
        context.makeCurrent();
        long[] made = new long[1];
        check(
                Driver.cuModuleLoadData(made, image),
                "for " + context.name + " (sm_" + context.architecture + "), cuModuleLoadData");
        this.handle = made[0];
        try {
            if (hasSymbol(USES_HEADER)) {
                markers.forEach(this::require);
            }
            loadKernels(environment);
        } catch (ShmemException e) {
            unload();
            throw e;
        }
    }

    private boolean hasSymbol(String symbol) {
        return Driver.cuModuleGetGlobal_v2(new long[1], new long[1], handle, symbol) == Driver.CUDA_SUCCESS;
    }

    private void require(String marker) {
        if (!hasSymbol(marker)) {
            throw new ShmemException("the module was built with another release's or another component's headers"
                    + (marker.startsWith("oshmem_transfer_") ? ", or with OSHMEM_NO_TRANSFERS" : "") + " (it lacks "
                    + marker + "); export them again with oshmem headers, and rebuild it");
        }
    }

    /**
     * Loads every kernel and grows the stack limit now. The driver would otherwise do so at the first launch, and wait
     * there for all running kernels, including peers' kernels that are waiting for this launch.
     */
    private void loadKernels(CudaFunction.Environment environment) {
        int[] count = new int[1];
        check(Introspection.cuModuleGetFunctionCount(count, handle), "cuModuleGetFunctionCount");
        long[] functions = new long[count[0]];
        if (functions.length > 0) {
            check(
                    Introspection.cuModuleEnumerateFunctions(functions, functions.length, handle),
                    "cuModuleEnumerateFunctions");
        }
        for (long function : functions) {
            long[] value = new long[1];
            check(Introspection.cuFuncLoad(function), "cuFuncLoad");
            check(Introspection.cuFuncGetName(value, function), "cuFuncGetName");
            CudaFunction kernel = new CudaFunction(environment, function, hasSymbol(USES_HEADER));
            kernels.put(new Pointer(value[0]).getString(0), kernel);
            long stack = kernel.attribute(Driver.CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
            synchronized (context) {
                check(Driver.cuCtxGetLimit(value, Driver.CU_LIMIT_STACK_SIZE), "cuCtxGetLimit");
                if (stack > value[0]) {
                    check(Driver.cuCtxSetLimit(Driver.CU_LIMIT_STACK_SIZE, stack), "cuCtxSetLimit");
                }
            }
        }
    }

    @Override
    public Map<String, GpuKernels.Kernel> kernels() {
        return kernels;
    }

    void unload() {
        context.makeCurrent();
        check(Driver.cuModuleUnload(handle), "cuModuleUnload");
    }
}
