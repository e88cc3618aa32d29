/** Collectives as CUDA kernels. */
module org.oshmem.scoll.device {
    requires org.oshmem.spml.cuda;

    provides org.oshmem.spi.ScollComponent with
            org.oshmem.scoll.device.DeviceComponent,
            org.oshmem.scoll.device.piped.PipedComponent;
    provides org.oshmem.spml.cuda.compile.ExpectedSources with
            org.oshmem.scoll.device.DeviceSources;
}
