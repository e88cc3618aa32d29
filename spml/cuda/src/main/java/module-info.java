/** GPU heaps, streams and kernels on the CUDA driver. */
@SuppressWarnings("module") // the target of the qualified export is built later
module org.oshmem.spml.cuda {
    requires transitive org.oshmem;
    requires com.sun.jna;

    exports org.oshmem.spml.cuda to
            org.oshmem.scoll.device,
            org.oshmem.transfer.ibgda,
            org.oshmem.transfer.proxy;

    opens org.oshmem.spml.cuda to
            com.sun.jna;

    provides org.oshmem.spi.SpmlComponent with
            org.oshmem.spml.cuda.CudaComponent;
}
