package org.oshmem.itests.fake;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.NativeLibrary;

/** The driver stands in for another library in the process, with memory and streams of its own. */
public final class OtherCudaLibrary {
    private OtherCudaLibrary() {}

    public static void call(String function, Object... arguments) {
        assertThat(NativeLibrary.getInstance("libcuda.so.1")
                        .getFunction(function)
                        .invokeInt(arguments))
                .as(function)
                .isZero();
    }
}
