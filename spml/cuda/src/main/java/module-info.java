/** GPU heaps, streams and kernels on the CUDA driver. */
@SuppressWarnings("module") // the targets of the qualified exports are built later
module org.oshmem.spml.cuda {
    requires transitive org.oshmem;
    requires com.sun.jna;

    exports org.oshmem.spml.cuda to
            org.oshmem.scoll.device;
    exports org.oshmem.spml.cuda.stream to
            org.oshmem.scoll.device;
    exports org.oshmem.spml.cuda.compile to
            org.oshmem.scoll.device,
            org.oshmem.transfer.ibgda,
            org.oshmem.transfer.proxy;

    // JNA reads the fields of Driver.IpcHandle by reflection.
    opens org.oshmem.spml.cuda.driver to
            com.sun.jna;

    uses org.oshmem.spml.cuda.compile.ExpectedSources;

    provides org.oshmem.spi.SpmlComponent with
            org.oshmem.spml.cuda.CudaComponent;
}
