package org.oshmem.spml.cuda.driver;

import com.sun.jna.NativeLibrary;

/** NVIDIA's management library. It also sees the GPUs that {@code CUDA_VISIBLE_DEVICES} hides from the driver. */
final class Nvml {
    private static final int NVML_SUCCESS = 0;
    private static final int NVML_P2P_CAPS_INDEX_ATOMICS = 3;
    private static final int NVML_P2P_STATUS_OK = 0;

    private final NativeLibrary library = NativeLibrary.getInstance("libnvidia-ml.so.1");

    private Nvml() {}

    /** Whether the link between two PCI addresses is known to have native atomics. */
    static boolean hasAtomics(String from, String to) {
        try {
            return new Nvml().askForAtomics(from, to);
        } catch (UnsatisfiedLinkError _) {
            return false;
        }
    }

    private boolean askForAtomics(String from, String to) {
        if (!call("nvmlInit_v2")) {
            return false;
        }
        try {
            long[] source = new long[1];
            long[] target = new long[1];
            int[] status = new int[1];
            return call("nvmlDeviceGetHandleByPciBusId_v2", from, source)
                    && call("nvmlDeviceGetHandleByPciBusId_v2", to, target)
                    && call("nvmlDeviceGetP2PStatus", source[0], target[0], NVML_P2P_CAPS_INDEX_ATOMICS, status)
                    && status[0] == NVML_P2P_STATUS_OK;
        } finally {
            call("nvmlShutdown"); // NVML counts its users, so others in this process keep it
        }
    }

    private boolean call(String function, Object... arguments) {
        return library.getFunction(function).invokeInt(arguments) == NVML_SUCCESS;
    }
}
