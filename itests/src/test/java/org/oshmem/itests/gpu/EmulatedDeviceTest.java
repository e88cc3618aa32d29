package org.oshmem.itests.gpu;

/** The runtime's side of devices, which needs no GPU. */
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
