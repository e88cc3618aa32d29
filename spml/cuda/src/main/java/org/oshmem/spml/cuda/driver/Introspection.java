package org.oshmem.spml.cuda.driver;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import org.oshmem.ShmemException;

/** The driver's functions that look into a module. They came with CUDA 12.4, and only users' kernels need them. */
public final class Introspection {
    private static boolean bound;

    private Introspection() {}

    public static synchronized void bind() {
        try {
            if (!bound) {
                Native.register(Introspection.class, NativeLibrary.getInstance("libcuda.so.1"));
                bound = true;
            }
        } catch (LinkageError e) {
            throw new ShmemException("loading a program's own kernels needs NVIDIA driver 550 (CUDA 12.4) or later", e);
        }
    }

    public static native int cuModuleGetFunctionCount(int[] count, long module);

    public static native int cuModuleEnumerateFunctions(long[] functions, int count, long module);

    public static native int cuFuncLoad(long function);

    public static native int cuFuncGetName(long[] name, long function);

    public static native int cuFuncGetParamInfo(long function, long index, long[] offset, long[] bytes);
}
