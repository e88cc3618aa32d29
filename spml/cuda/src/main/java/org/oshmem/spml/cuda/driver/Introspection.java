package org.oshmem.spml.cuda.driver;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;

/** The driver's functions that look into a module. They came with CUDA 12.4, and only users' kernels need them. */
public final class Introspection {
    private static final int FIRST_VERSION = 12040;

    private static boolean bound;

    private Introspection() {}

    /** Binds the functions if the driver has them, and returns whether it does. */
    public static synchronized boolean bind(Gpus gpus) {
        if (!bound && gpus.driverVersion >= FIRST_VERSION) {
            Native.register(Introspection.class, NativeLibrary.getInstance("libcuda.so.1"));
            bound = true;
        }
        return bound;
    }

    public static native int cuModuleGetFunctionCount(int[] count, long module);

    public static native int cuModuleEnumerateFunctions(long[] functions, int count, long module);

    public static native int cuFuncLoad(long function);

    public static native int cuFuncGetName(long[] name, long function);

    public static native int cuFuncGetParamInfo(long function, long index, long[] offset, long[] bytes);
}
