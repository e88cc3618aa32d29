package org.oshmem.itests.gpu;

/** Runs the device tests on a GPU that is emulated in host memory, which checks the runtime's part of them. */
class EmulatedDeviceTest extends DeviceContract {
    @Override
    String settings() {
        return "spml=^cuda spml_emulated_priority=1";
    }

    @Override
    int maxBytes() {
        return 512;
    }
}
