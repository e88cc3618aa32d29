package org.oshmem.spml.cuda;

import static org.oshmem.spml.cuda.driver.Driver.check;

import com.sun.jna.Pointer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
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

    /** The parameters that a kernel of the library's own is taken to have where the driver cannot tell. */
    private static final int MAX_OWN_WORDS = 32;

    private final CudaContext context;
    private final long handle;
    private final Map<String, GpuKernels.Kernel> kernels = new HashMap<>();

    /**
     * Loads {@code image}, which ends in a NUL.
     *
     * @param markers empty for the library's own module, that of the transfers
     */
    CudaModule(CudaFunction.Environment environment, byte[] image, List<String> markers) {
        this.context = environment.context();
        ModuleImage.check(image);
        boolean canIntrospect = Introspection.bind(context.gpus);
        if (!canIntrospect && !markers.isEmpty()) {
            throw new ShmemException("loading a program's own kernels needs NVIDIA driver 550 (CUDA 12.4) or later");
        }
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
            if (canIntrospect) {
                loadKernels(environment);
            } else {
                loadOwnKernels(environment, image);
            }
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
     * Loads every kernel now. The driver would otherwise do so at the first launch, and wait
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
            add(new Pointer(value[0]).getString(0), environment, function, parameterBytesOf(function));
        }
    }

    private static int[] parameterBytesOf(long function) {
        IntStream.Builder sizes = IntStream.builder();
        long[] size = new long[1];
        for (int i = 0; Introspection.cuFuncGetParamInfo(function, i, new long[1], size) == Driver.CUDA_SUCCESS; i++) {
            sizes.add((int) size[0]);
        }
        return sizes.build().toArray();
    }

    /**
     * The same for a driver that cannot list a module's kernels, and loads each when it is asked for by name. It reads
     * only as many arguments as a kernel has.
     */
    private void loadOwnKernels(CudaFunction.Environment environment, byte[] image) {
        int[] words = IntStream.generate(() -> Long.BYTES).limit(MAX_OWN_WORDS).toArray();
        long[] function = new long[1];
        for (String name : ModuleImage.identifiers(image)) {
            int status = Driver.cuModuleGetFunction(function, handle, name);
            if (status != Driver.CUDA_ERROR_NOT_FOUND) {
                check(status, "cuModuleGetFunction of " + name);
                add(name, environment, function[0], words);
            }
        }
    }

    /** Also grows the stack limit, for which a launch would wait like the loading of a kernel. */
    private void add(String name, CudaFunction.Environment environment, long function, int[] parameterBytes) {
        CudaFunction kernel = new CudaFunction(environment, function, parameterBytes, hasSymbol(USES_HEADER));
        kernels.put(name, kernel);
        long stack = kernel.attribute(Driver.CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
        synchronized (context) {
            long[] limit = new long[1];
            check(Driver.cuCtxGetLimit(limit, Driver.CU_LIMIT_STACK_SIZE), "cuCtxGetLimit");
            if (stack > limit[0]) {
                check(Driver.cuCtxSetLimit(Driver.CU_LIMIT_STACK_SIZE, stack), "cuCtxSetLimit");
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
